#pragma once

#include <map>
#include <string>

#include "halolab/solver/model/outcome.hpp"

namespace halolab::bindings {

// The results of one solve, by the keys of the program's report.
struct Report {
  Status status;
  std::map<std::string, double> numbers;
  std::map<std::string, std::string> texts;
};

}  // namespace halolab::bindings
