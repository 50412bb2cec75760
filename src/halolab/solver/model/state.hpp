#pragma once

#include <cstdint>
#include <functional>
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

struct Progress {
  std::int64_t iterations;
  std::int64_t max_iterations;
  double target;  // the residual must fall at least this far
  const std::vector<Check>& history;
};

// Called on all ranks at the same iterations: after each check that does not end the solve, and
// between checks that are far apart. It may take the solver's state. Returning false, which all
// ranks must do together, interrupts the solve.
using Observer = std::function<bool(const Progress&)>;

}  // namespace halolab
