#include "halolab/measure/stall_timer.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

namespace halolab {

StallTimer::StallTimer(double patience, Probe probe, Action action)
    : probe_(std::move(probe)),
      action_(std::move(action)),
      thread_([this, patience](const std::stop_token& stop) { watch(stop, patience); }) {}

// It counts its own naps instead of reading a clock, so that a job that was suspended and resumed
// does not look stuck.
void StallTimer::watch(const std::stop_token& stop, double patience) {
  const double step = std::clamp(patience / 20, 0.02, 0.2);
  std::optional<std::uint64_t> seen;
  double stalled = 0.0;
  bool acted = false;
  std::mutex unshared;
  std::unique_lock lock(unshared);
  const auto is_dismissed = [&stop] { return stop.stop_requested(); };
  while (!wake_.wait_for(lock, stop, std::chrono::duration<double>(step), is_dismissed)) {
    const auto now = probe_();
    if (!now || now != seen) {
      if (std::exchange(acted, false)) patience = 2 * stalled;
      seen = now;
      stalled = 0.0;
    } else if (stalled += step; stalled > patience && !std::exchange(acted, true)) {
      action_(stalled);
    }
  }
}

}  // namespace halolab
