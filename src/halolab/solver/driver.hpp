#pragma once

#include <optional>

#include "halolab/mpi/max_location.hpp"
#include "halolab/solver/methods/iteration.hpp"
#include "halolab/solver/monitor.hpp"
#include "halolab/solver/solver.hpp"

namespace halolab {

// Takes a method through a solve: iterate, check, and let the observer stop it.
class Driver {
 public:
  Driver(Level& level, System& system, Iteration& method, const SolverOptions& options);

  // Each of these gets ready to run: from the system's u, or from a saved state.
  void start();
  void restore(const SolverState& state);

  // Without a scale, the first residual serves as one.
  Outcome run(std::optional<double> scale, const Observer& observer);
  SolverState state() const;

 private:
  Check check();
  std::optional<Status> conclude(Monitor& monitor);
  void advance();

  Level& level_;
  System& system_;
  Iteration& method_;
  SolverOptions options_;
  Pace pace_;
  mpi::MaxLocation max_location_;
  std::int64_t iterations_ = 0;
  std::vector<Check> history_;
  // What a solve that did not converge goes on from, where that is not the u that it reported.
  std::optional<Field> uncentred_;
};

}  // namespace halolab
