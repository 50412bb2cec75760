#pragma once

#include <string>

#include "bindings/random_problem.hpp"

// The three ways into the solver: the input file, C++ and C.
namespace halolab::testing {

// What a door made of a problem. Only the words of a refusal may differ.
struct Answer {
  std::string summary;
  std::string refusal{};
};

std::string input_file_of(const RandomProblem& problem);

Answer through_the_file(const RandomProblem& problem);
Answer through_cpp(const RandomProblem& problem);
Answer through_c(const RandomProblem& problem);

}  // namespace halolab::testing
