#pragma once

#include <functional>
#include <optional>

#include "halolab/session/problem.hpp"

namespace halolab {

// A problem that is set up once and solved often, for the program, C++ and C alike. What is not
// const is collective.
class Session {
 public:
  // Fills a field's tile, and refuses what copy_allowed() would. All ranks call it together.
  using Fill = std::function<void(const Field&, Allowed, const UnusedCells&)>;

  // The problem's fields have the distribution's halo. The communicator must outlive the session.
  Session(const mpi::Communicator& comm, const Distribution& distribution, Problem&& problem,
          const Acceptance& accepted);

  // The solver has taken its source, its u and its coefficients.
  const Problem& problem() const { return problem_; }
  const PoissonSolver& solver() const { return solver_; }

  // If it is refused, the old forcing stays.
  void set_forcing(Forcing forcing, const Blame& blame);
  // A solve spoils both, so every solve but the first needs them loaded. The last solve's results
  // stay until a guess is loaded.
  void load_source(const Fill& fill);
  void load_guess(const Fill& fill, Guess guess);
  // As set_forcing() and load_source(), in one agreement. Neither function may be collective.
  void load_forcing_and_source(const std::function<Forcing()>& read, const Blame& blame,
                               const Fill& fill);
  // Refuses what load_guess() would, at the cost of the source and not of the last results.
  void try_guess(const Fill& fill);

  // With a saved state, it goes on from there.
  Outcome solve(const Observer& observer = {}, const std::optional<SolverState>& saved = {});
  // For the solution, the flows and the fluxes. Throws if there are none.
  PoissonSolver& last_solve();

 private:
  const mpi::Communicator& comm_;
  Problem problem_;
  PoissonSolver solver_;
  bool has_results_ = false;
};

}  // namespace halolab
