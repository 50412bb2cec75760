#include "halolab/session/session.hpp"

#include <utility>

#include "halolab/error.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {

Session::Session(const mpi::Communicator& comm, const Distribution& distribution, Problem&& problem,
                 const Acceptance& accepted)
    : comm_(comm),
      problem_(std::exchange(problem, {})),  // a moved view may still hold its memory
      solver_(comm, distribution, problem_.equation, accepted,
              problem_.u.data() != nullptr
                  ? problem_.u
                  : make_scratch_field("u", problem_.tile, distribution.halo),
              std::exchange(problem_.source, {})) {
  // The operator has what it needs of these, and the solve needs their memory.
  problem_.equation.k = problem_.equation.c = {};
  problem_.equation.k_y.reset();
  problem_.equation.k_on_face = {};
  if (std::exchange(problem_.u, {}).data() == nullptr)
    fill(solver_.guess(), solver_.guess().storage(), 0.0);
}

void Session::set_forcing(Forcing forcing, const Blame& blame) {
  mpi::agree(comm_, [&] { validate_forcing(problem_, forcing, blame); });
  problem_.forcing = std::move(forcing);
}

void Session::load_source(const Fill& fill) {
  fill(solver_.source(), Allowed::finite, problem_.unused);
}

void Session::load_forcing_and_source(const std::function<Forcing()>& read, const Blame& blame,
                                      const Fill& fill) {
  Forcing forcing;
  mpi::agree(comm_, [&] {
    forcing = read();
    validate_forcing(problem_, forcing, blame);
    load_source(fill);
  });
  problem_.forcing = std::move(forcing);
}

void Session::load_guess(const Fill& fill, Guess guess) {
  has_results_ = false;
  problem_.guess = guess;
  fill(solver_.guess(), problem_.allowed_in_guess(), problem_.unused);
}

void Session::try_guess(const Fill& fill) {
  fill(solver_.source(), problem_.allowed_in_guess(), problem_.unused);
}

Outcome Session::solve(const Observer& observer, const std::optional<SolverState>& saved) {
  Outcome outcome = saved ? solver_.resume(problem_.forcing, *saved, observer)
                          : solver_.solve(problem_.forcing, problem_.guess, observer);
  has_results_ = true;
  return outcome;
}

PoissonSolver& Session::last_solve() {
  if (!has_results_) throw Error(Fault::input, "there is no solve to ask about");
  return solver_;
}

}  // namespace halolab
