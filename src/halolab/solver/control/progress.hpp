#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "halolab/solver/model/outcome.hpp"

namespace halolab {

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
