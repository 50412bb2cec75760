#include "halolab/session/renewable_session.hpp"

#include <optional>
#include <utility>

#include "halolab/error.hpp"

namespace halolab {

void RenewableSession::set_up(const std::function<Statement()>& read) {
  // The old fields are still in use here, so successive problems take turns in two sets of blocks.
  std::optional<SpareArrays::Scope> reuse(std::in_place, spares_);
  auto [distribution, problem, options] = read();
  const Acceptance accepted = accept_equation(comm_, distribution, problem.equation, options);

  const bool needs_same_arrays = session_ && accepted.method.name == session_->solver().method() &&
                                 problem.tile == session_->problem().tile;
  // Nothing is left to refuse but an unsafe mode, which only its exchanges can try out.
  if (session_ && is_safe(distribution.exchange.mode)) session_.reset();
  // A solver that is never updated should not hold what its set-up needed.
  if (!needs_same_arrays) {
    reuse.reset();
    spares_.release_spare();
  }

  if (problem.source.data() == nullptr) {
    problem.source = make_unset_field("f", problem.tile, distribution.halo);
    problem.u = make_unset_field("u", problem.tile, distribution.halo);
  }
  const KeptCommunicators::Scope keep(communicators_);
  session_ = std::make_unique<Session>(comm_, distribution, std::move(problem), accepted);
  needs_same_arrays ? spares_.release_idle() : spares_.release_spare();
}

Session& RenewableSession::get() const {
  if (!session_)
    throw Error(Fault::input, "the last update failed; solve or update to set the solver up again");
  return *session_;
}

}  // namespace halolab
