#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "halolab/measure/stall_timer.hpp"
#include "job/exit.hpp"

namespace halolab::app {

// --stall-warning and --grace-time, in seconds.
struct Patience {
  double stall_warning = 60;
  double grace_time = 20;
};

// Watches the main thread from MPI_Init to MPI_Finalize. It warns of a call that lasts very long,
// and it ends a job that has to end and cannot: after SIGTERM, an error, or the last of its work.
class HangWatch {
 public:
  explicit HangWatch(const Patience& patience);

  // Once MPI has started.
  void set_rank(int rank);
  // Calls MPI_Finalize, when all ranks are done. If it hangs, the process exits with `exit`.
  void finalize(Exit exit);

 private:
  std::optional<std::uint64_t> progress_towards_end();
  void warn_of_stall(double seconds) const;
  [[noreturn]] void end_signalled_job() const;
  void end_failed_job() const;

  static constexpr int unknown_rank = -1;
  Patience patience_;
  std::atomic<int> rank_ = unknown_rank;
  std::uint64_t last_saving_call_ = 0;
  StallTimer stall_;
  std::optional<StallTimer> grace_;
  std::optional<StallTimer> failure_;
};

}  // namespace halolab::app
