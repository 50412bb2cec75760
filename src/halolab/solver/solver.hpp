#pragma once

#include <memory>
#include <vector>

#include "halolab/solver/acceptance.hpp"
#include "halolab/solver/level/timed_level.hpp"
#include "halolab/solver/model/outcome.hpp"
#include "halolab/solver/model/state.hpp"

namespace halolab {

struct Sensitivity;

// Whether guess() holds a guess, or zeros, which the solver then need not read.
enum class Guess { zero, given };

// Any of the methods, set up for one equation and ready for any number of right-hand sides.
// Every call but the plain accessors is collective.
class PoissonSolver {
 public:
  // Takes over `u` and `source`, whose ghost cells beyond the walls must be zero.
  PoissonSolver(const mpi::Communicator& comm, const Distribution& distribution,
                const Equation& equation, const Acceptance& accepted, Field u, Field source);
  ~PoissonSolver();

  // Fill both before a solve, which spoils them, and may move the guess to other memory.
  // Their values must be finite, except in holes and regions.
  const Field& guess() const;
  const Field& source() const;

  Outcome solve(const Forcing& forcing, Guess guess, const Observer& observer = {});
  Outcome resume(const Forcing& forcing, const SolverState& state, const Observer& observer = {});
  // During an observer's call, or after a solve that ended interrupted or not converged.
  SolverState state() const;

  // Of the last solve. The solution is NaN in holes, and is valid until the next call.
  const Field& solution() const;
  Field residual();
  // -k grad u on each cell's left or bottom face. The halo holds the opposite face of the tile's
  // last cell.
  Field flux(Side lower);
  Flows flows();

  bool singular() const;
  const Sensitivity& sensitivity() const;
  Method method() const;
  std::vector<LevelTime> times() const;  // of the operations that any rank did

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace halolab
