#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/exchange/deadlock/mailbox.hpp"
#include "halolab/measure/stall_timer.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Finds deadlocks among polling ranks, and undoes them.
//
// A rank that has waited too long sends a search to the rank that it waits for. That rank passes it
// on only if it is waiting too and has not yet posted its half of the message, so a search dies at
// a rank that is merely slow. One that comes round has found a cycle, and goes round again to
// confirm that nothing has moved. Then an alarm reaches all ranks, whose exchanges from there on
// post every message before they wait for any. The data stay right, and the caller stops when it
// next asks `found`.
class DeadlockWatch {
 public:
  // Runs on the watchdog's thread, while the main one is still stuck.
  using Suspected = std::function<void(const Wait&)>;

  struct Actions {
    // On rank 0, once, as soon as it hears of a cycle. It must not wait for other ranks.
    std::function<void(const Cycle&)> confirmed;
    // If given, and the ranks block instead of polling, a watchdog thread guards the unsafe modes.
    // It makes no MPI call, so it cannot tell a deadlock from a slow neighbour.
    Suspected suspected;
  };

  // The messages that this rank has posted on one link.
  struct Tally {
    std::uint64_t sends = 0;
    std::uint64_t receives = 0;

    std::uint64_t& posted(Role role) { return role == Role::sender ? sends : receives; }
  };

  // Collective. It takes over the communicator's idle time, and the way of waiting must not change
  // until `finish`. `patience` is the seconds that a rank waits before it looks for a deadlock.
  DeadlockWatch(mpi::Communicator& comm, double patience, Actions actions = {});
  DeadlockWatch(const DeadlockWatch&) = delete;
  DeadlockWatch& operator=(const DeadlockWatch&) = delete;
  ~DeadlockWatch();

  // Collective: whether any rank knows of a deadlock.
  bool found() const { return comm_.any(alarmed()); }
  // Collective, after the last exchange: the same cycle on all ranks, or none.
  Cycle finish();

  // The rest is for the exchange itself.
  bool alarmed() const { return !cycle_.empty(); }
  Tally& tally(const Link& link) { return tallies_[{link.peer, link.side}]; }
  // Polls the latest request of its link. False if it gave up because of a deadlock.
  bool await(MPI_Request& request, const Wait& wait);
  // False unless a watchdog is called for.
  bool start_watchdog();
  // Tells the watchdog what this rank's next mpi::InCall waits for.
  void guard_next_call(const Wait& wait);

 private:
  std::optional<NumberedWait> guarded_call_under_way();
  void handle_probes();
  void read(Probe probe);
  bool is_holding_up(const NumberedWait& other);
  void pass_search(Probe probe);
  void pass_confirmation(Probe probe);
  void spread_alarm(const Probe& probe);
  void record(const Probe& alarm);

  mpi::Communicator& comm_;
  double patience_;
  Actions actions_;
  Mailbox mailbox_;
  std::map<std::pair<int, Side>, Tally> tallies_;
  std::optional<NumberedWait> waiting_;
  std::optional<Probe> unconfirmed_;  // a cycle found here, to be sent round again
  double next_look_ = 0.0;
  double next_probe_ = 0.0;
  Cycle cycle_;
  std::mutex guarded_mutex_;
  NumberedWait guarded_;  // numbered as in mpi::Whereabouts::calls
  std::optional<StallTimer> watchdog_;
};

}  // namespace halolab
