#include "halolab/measure/stall_timer.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace halolab {

StallTimer::StallTimer(double patience, Probe probe, Action action)
    : probe_(std::move(probe)),
      action_(std::move(action)),
      thread_([this, patience] { watch(patience); }) {}

StallTimer::~StallTimer() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

// It counts its own naps instead of reading a clock, so that a job that was suspended and resumed
// does not look stuck.
void StallTimer::watch(double patience) {
  const double step = std::clamp(patience / 20, 0.02, 0.2);
  std::optional<std::uint64_t> seen;
  double stalled = 0.0;
  bool acted = false;
  while (nap(step)) {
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

// False once dismissed.
bool StallTimer::nap(double seconds) {
  std::unique_lock lock(mutex_);
  return !wake_.wait_for(lock, std::chrono::duration<double>(seconds),
                         [this] { return dismissed_; });
}

}  // namespace halolab
