#include "halolab/exchange/deadlock/watch.hpp"

#include <algorithm>

#include "halolab/measure/clock.hpp"
#include "halolab/mpi/whereabouts.hpp"

namespace halolab {
namespace {

constexpr double seconds_between_looks = 1e-3;
// Long enough for MPI to complete any send that it was going to buffer.
constexpr double seconds_between_rounds = 0.1;
// Watchdogs cannot agree on who speaks. If rank 0 is stuck too, it ends the job before the others.
constexpr double head_start_of_root = 1.0;

bool same_wait(const NumberedWait& a, const NumberedWait& b) {
  return a.wait.link.peer == b.wait.link.peer && a.wait.tag() == b.wait.tag() &&
         a.wait.role == b.wait.role && a.sequence == b.sequence;
}

auto find_wait_of(int rank, std::vector<NumberedWait>& waits) {
  return std::find_if(waits.begin(), waits.end(),
                      [rank](const NumberedWait& entry) { return entry.wait.rank == rank; });
}

}  // namespace

DeadlockWatch::DeadlockWatch(mpi::Communicator& comm, double patience, Actions actions)
    : comm_(comm), patience_(patience), actions_(std::move(actions)), mailbox_(comm) {
  comm_.set_on_idle([this] { handle_probes(); });
}

DeadlockWatch::~DeadlockWatch() { comm_.set_on_idle({}); }

bool DeadlockWatch::start_watchdog() {
  if (comm_.waiting() == mpi::Waiting::poll || !actions_.suspected) return false;
  if (watchdog_) return true;
  watchdog_.emplace(
      patience_ + (comm_.is_root() ? 0.0 : head_start_of_root),
      [this] {
        const auto call = guarded_call_under_way();
        return call ? std::optional(call->sequence) : std::nullopt;
      },
      [this](double) {
        if (const auto call = guarded_call_under_way()) actions_.suspected(call->wait);
      });
  return true;
}

// A phase that starts within a polling loop makes its calls under the loop's number.
void DeadlockWatch::guard_next_call(const Wait& wait) {
  const std::lock_guard lock(guarded_mutex_);
  const mpi::Whereabouts now = mpi::whereabouts();
  guarded_ = {wait, now.calls + (now.call == nullptr ? 1 : 0)};
}

std::optional<NumberedWait> DeadlockWatch::guarded_call_under_way() {
  const std::lock_guard lock(guarded_mutex_);
  const mpi::Whereabouts now = mpi::whereabouts();
  if (now.call == nullptr || now.calls != guarded_.sequence) return std::nullopt;
  return guarded_;
}

bool DeadlockWatch::await(MPI_Request& request, const Wait& wait) {
  if (mpi::test(request)) return true;
  waiting_ = {wait, tally(wait.link).posted(wait.role)};
  next_probe_ = wall_seconds() + patience_;
  bool done = false;
  comm_.poll_until([&] {
    done = mpi::test(request);
    return done || alarmed();
  });
  waiting_.reset();
  unconfirmed_.reset();
  return done;
}

void DeadlockWatch::handle_probes() {
  const double now = wall_seconds();
  if (now < next_look_) return;
  next_look_ = now + seconds_between_looks;
  while (auto probe = mailbox_.receive()) read(std::move(*probe));
  // Probes must not pile up at a rank that is busy or stopped.
  const bool delivered = mailbox_.delivered();
  if (!waiting_ || alarmed() || now < next_probe_ || !delivered) return;
  mailbox_.send(waiting_->wait.link.peer,
                unconfirmed_.value_or(Probe{Probe::Kind::search, {*waiting_}}));
  unconfirmed_.reset();
  next_probe_ = now + seconds_between_rounds;
}

void DeadlockWatch::read(Probe probe) {
  if (alarmed()) return;
  if (probe.kind == Probe::Kind::alarm) return spread_alarm(probe);
  if (!waiting_) return;
  if (probe.kind == Probe::Kind::confirm) return pass_confirmation(std::move(probe));
  if (is_holding_up(probe.waits.back())) pass_search(std::move(probe));
}

// Whether this rank has yet to post its half of the message that the other waits for.
bool DeadlockWatch::is_holding_up(const NumberedWait& other) {
  const Role mine = other.wait.role == Role::sender ? Role::receiver : Role::sender;
  return tallies_[{other.wait.rank, opposite(other.wait.link.side)}].posted(mine) < other.sequence;
}

void DeadlockWatch::pass_search(Probe probe) {
  auto& path = probe.waits;
  // Only the searches of lower ranks go on, and they stand in for this rank's own. That keeps
  // a long line of waiting ranks from sending a search each, all the way along.
  if (unconfirmed_ || path.front().wait.rank > comm_.rank()) return;
  const double next_round = wall_seconds() + seconds_between_rounds;
  const auto mine = find_wait_of(comm_.rank(), path);
  if (mine == path.end()) {
    path.push_back(*waiting_);
    mailbox_.send(waiting_->wait.link.peer, std::move(probe));
    next_probe_ = std::max(next_probe_, next_round + seconds_between_rounds);
  } else if (same_wait(*mine, *waiting_)) {
    unconfirmed_ = {Probe::Kind::confirm, {mine, path.end()}};
    next_probe_ = next_round;
  }
}

void DeadlockWatch::pass_confirmation(Probe probe) {
  const auto mine = find_wait_of(comm_.rank(), probe.waits);
  if (!same_wait(*mine, *waiting_)) return;
  if (mine != probe.waits.begin()) {
    return mailbox_.send(waiting_->wait.link.peer, std::move(probe));
  }
  probe.kind = Probe::Kind::alarm;
  if (!comm_.is_root()) mailbox_.send(0, probe);
  spread_alarm(probe);
}

// Down a binary tree, whose root is told by whoever confirms a cycle.
void DeadlockWatch::spread_alarm(const Probe& probe) {
  for (const std::int64_t child : {2LL * comm_.rank() + 1, 2LL * comm_.rank() + 2}) {
    if (child < comm_.size()) mailbox_.send(static_cast<int>(child), probe);
  }
  record(probe);
}

void DeadlockWatch::record(const Probe& alarm) {
  for (const NumberedWait& entry : alarm.waits) cycle_.push_back(entry.wait);
  start_at_lowest_rank(cycle_);
  if (comm_.is_root() && actions_.confirmed) actions_.confirmed(cycle_);
}

Cycle DeadlockWatch::finish() {
  comm_.set_on_idle({});
  mailbox_.drain([this](const Probe& probe) {
    if (probe.kind == Probe::Kind::alarm && !alarmed()) record(probe);
  });
  int length = static_cast<int>(cycle_.size());
  comm_.broadcast(&length, 1, MPI_INT);
  cycle_.resize(length);
  comm_.broadcast(cycle_.data(), static_cast<int>(length * sizeof(Wait)), MPI_BYTE);
  return cycle_;
}

}  // namespace halolab
