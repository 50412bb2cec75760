#include "halolab/exchange/simulator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <span>

#include "halolab/error.hpp"

namespace halolab {
namespace {

// A rank's sixteen possible transfers, as bits: its receives, then its sends.
using Transfers = std::uint16_t;

constexpr int side_count = all_sides.size();

int slot_of(Role role, Side side) {
  return static_cast<int>(side) + (role == Role::sender ? side_count : 0);
}
Role role_in(int slot) { return slot < side_count ? Role::receiver : Role::sender; }
Side side_in(int slot) { return static_cast<Side>(slot % side_count); }
Transfers bit_of(int slot) { return static_cast<Transfers>(1U << slot); }
// The peer's half of the same message.
int partner_of(int slot) {
  const Role other = role_in(slot) == Role::sender ? Role::receiver : Role::sender;
  return slot_of(other, opposite(side_in(slot)));
}

Transfers posted_by(const Step& step) {
  const auto to = step.to();
  const auto from = step.from();
  return (to ? bit_of(slot_of(Role::sender, *to)) : 0) |
         (from ? bit_of(slot_of(Role::receiver, *from)) : 0);
}

// To the simulator, persistent requests are plain nonblocking calls. Steps that can do nothing are
// left out, so that a long pattern takes no more memory than a short one.
void append_steps(const Schedule& schedule, const Links& links, std::vector<Step>& steps) {
  for (const Step& step : schedule.steps()) {
    const bool has_just_waited = steps.empty() || steps.back().call() == Call::wait_all;
    if (step.call() == Call::compute || (step.call() == Call::wait_all && has_just_waited))
      continue;
    if (step.call() != Call::start_all) {
      steps.push_back(step);
      continue;
    }
    for (const Link& link : links) steps.emplace_back(Call::irecv, nullptr, &link);
    for (const Link& link : links) steps.emplace_back(Call::isend, &link);
  }
}

bool moves_everything_once(std::span<const Step> steps, const Links& links) {
  Transfers all = 0;
  for (const Link& link : links)
    all |= bit_of(slot_of(Role::sender, link.side)) | bit_of(slot_of(Role::receiver, link.side));
  Transfers posted = 0;
  Transfers open = 0;
  for (const Step& step : steps) {
    const Transfers fresh = posted_by(step);
    if ((posted & fresh) != 0) return false;
    posted |= fresh;
    if (!is_blocking(step.call())) open |= fresh;
    if (step.call() == Call::wait_all) open = 0;
  }
  return posted == all && open == 0;
}

// A moment, both in messages that led up to it and in the model's seconds.
struct Moment {
  int messages = 0;
  float seconds = 0.0F;
};

Moment later(const Moment& a, const Moment& b) {
  return {std::max(a.messages, b.messages), std::max(a.seconds, b.seconds)};
}

}  // namespace

// Each rank runs until it must wait, and runs again when the rank that it waits for has posted.
class Simulator::Play {
 public:
  Play(const Simulator& script, std::int64_t eager_limit, const Interconnect& interconnect)
      : script_(script),
        eager_limit_(eager_limit),
        interconnect_(interconnect),
        ranks_(script.wires_.size()) {}

  Playback run() {
    const int count = static_cast<int>(ranks_.size());
    for (int first = 0; first < count; ++first) {
      for (ready_.push_back(first); !ready_.empty();) {
        const int rank = ready_.back();
        ready_.pop_back();
        advance(rank);
      }
    }
    const bool has_buffered = std::any_of(ranks_.begin(), ranks_.end(),
                                          [](const Rank& each) { return each.buffered != 0; });
    Moment end;
    for (int rank = 0; rank < count; ++rank) {
      if (ranks_[rank].stuck_on)
        return {.cycle = cycle_reached_from(rank), .has_buffered = has_buffered};
      end = later(end, ranks_[rank].now);
    }
    return {{}, end.messages, end.seconds, has_buffered};
  }

 private:
  struct Rank {
    std::array<Moment, 2 * all_sides.size()> posted_at;
    Moment now;
    float port_free_at = 0.0F;
    Transfers posted = 0;
    Transfers open = 0;
    Transfers buffered = 0;
    Transfers synchronous = 0;
    std::uint16_t steps_done = 0;
    std::optional<std::uint8_t> stuck_on;
  };

  const Wire& wire(int rank, int slot) const { return script_.wires_[rank][side_in(slot)]; }
  std::size_t next_step(int rank) const { return script_.starts_[rank] + ranks_[rank].steps_done; }
  float transmission(int rank, const Wire& link) const {
    return static_cast<float>(link.bytes / interconnect_.between(rank, link.peer).bandwidth);
  }

  void advance(int rank) {
    Rank& state = ranks_[rank];
    for (; next_step(rank) < script_.starts_[rank + 1]; ++state.steps_done) {
      const Step& step = script_.steps_[next_step(rank)];
      const Call call = step.call();
      const Transfers own = posted_by(step);
      for (Transfers rest = own & ~state.posted; rest != 0; rest &= rest - 1) {
        post(rank, std::countr_zero(rest), is_synchronous(call));
      }
      if (is_blocking(call) && !complete(rank, own)) return;
      if (call == Call::wait_all && !complete(rank, state.open)) return;
    }
  }

  void post(int rank, int slot, bool synchronous) {
    Rank& state = ranks_[rank];
    const Wire& link = wire(rank, slot);
    state.posted |= bit_of(slot);
    state.open |= bit_of(slot);
    state.posted_at[slot] = state.now;
    if (role_in(slot) == Role::sender) {
      if (synchronous) state.synchronous |= bit_of(slot);
      if (!synchronous && link.bytes <= eager_limit_) state.buffered |= bit_of(slot);
      state.posted_at[slot].seconds = std::max(state.now.seconds, state.port_free_at);
      state.port_free_at = state.posted_at[slot].seconds + transmission(rank, link);
    }
    if (ranks_[link.peer].stuck_on == partner_of(slot)) {
      ranks_[link.peer].stuck_on.reset();
      ready_.push_back(link.peer);
    }
  }

  // False if the rank is stuck on one of these transfers.
  bool complete(int rank, Transfers transfers) {
    Rank& state = ranks_[rank];
    for (Transfers rest = transfers & state.open; rest != 0; rest &= rest - 1) {
      const int slot = std::countr_zero(rest);
      if ((state.buffered & bit_of(slot)) == 0) {
        if ((ranks_[wire(rank, slot).peer].posted & bit_of(partner_of(slot))) == 0) {
          state.stuck_on = static_cast<std::uint8_t>(slot);
          return false;
        }
        state.now = later(state.now, arrival(rank, slot));
      }
      state.open &= ~bit_of(slot);
    }
    return true;
  }

  // A buffered message leaves when it is sent; any other, when both halves are posted.
  Moment arrival(int rank, int slot) const {
    const Wire& link = wire(rank, slot);
    const Rank& peer = ranks_[link.peer];
    Moment start = peer.posted_at[partner_of(slot)];
    if ((peer.buffered & bit_of(partner_of(slot))) == 0) {
      start = later(start, ranks_[rank].posted_at[slot]);
    }
    return {start.messages + 1,
            start.seconds + static_cast<float>(interconnect_.between(rank, link.peer).latency) +
                transmission(rank, link)};
  }

  // A stuck rank waits for another stuck rank, so following the waits must come round.
  Cycle cycle_reached_from(int rank) const {
    const auto awaited = [&](int waiter) { return wire(waiter, *ranks_[waiter].stuck_on).peer; };
    for (std::vector<bool> seen(ranks_.size()); !seen[rank]; rank = awaited(rank)) {
      seen[rank] = true;
    }
    Cycle cycle;
    for (; cycle.empty() || rank != cycle.front().rank; rank = awaited(rank)) {
      const int slot = *ranks_[rank].stuck_on;
      cycle.push_back({rank, script_.steps_[next_step(rank)].call(), role_in(slot),
                       *Links(script_.pattern_, rank).on(side_in(slot)),
                       (ranks_[rank].synchronous & bit_of(slot)) != 0});
    }
    start_at_lowest_rank(cycle);
    return cycle;
  }

  const Simulator& script_;
  std::int64_t eager_limit_;
  Interconnect interconnect_;
  std::vector<Rank> ranks_;
  std::vector<int> ready_;
};

Simulator::Simulator(const Pattern& pattern, const ModeSpec& mode)
    : pattern_(pattern), wires_(pattern.decomposition.ranks()), starts_{0} {
  constexpr std::int64_t most_bytes = std::numeric_limits<std::uint32_t>::max();
  const std::vector<Pattern> phases = pattern.phases();
  for (int rank = 0; rank < pattern.decomposition.ranks(); ++rank) {
    for (const Pattern& phase : phases) {
      const Links links(phase, rank);
      for (const Link& link : links) {
        wires_[rank][link.side] = {link.peer,
                                   static_cast<std::uint32_t>(std::min(link.bytes, most_bytes))};
      }
      const std::size_t first = steps_.size();
      append_steps(mode.schedule(links), links, steps_);
      if (moves_everything_once(std::span(steps_).subspan(first), links)) continue;
      throw Error(Fault::input, fmt::format("the schedule of rank {} must send once and receive "
                                            "once on every link, and wait for all that it starts",
                                            rank));
    }
    starts_.push_back(steps_.size());
  }
}

Playback Simulator::play(std::int64_t eager_limit, const Interconnect& interconnect) const {
  return Play(*this, eager_limit, interconnect).run();
}

}  // namespace halolab
