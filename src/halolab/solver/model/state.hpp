#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "halolab/field/field.hpp"
#include "halolab/solver/model/outcome.hpp"

namespace halolab {

// All that a solve needs to continue with the same bits, on any decomposition. The fields, "u"
// among them, share their cells with the solver, and only their tiles count.
struct SolverState {
  std::int64_t iterations = 0;
  std::vector<Check> history;
  std::map<std::string, double> numbers;
  std::map<std::string, Field> fields;

  double number_or(const std::string& key, double otherwise) const {
    return numbers.contains(key) ? numbers.at(key) : otherwise;
  }
};

}  // namespace halolab
