#include "halolab/exchange/watchdog.hpp"

#include <chrono>
#include <utility>

namespace halolab {

Watchdog::Watchdog(double patience, Action action)
    : thread_([this, patience, action = std::move(action)] {
        if (const auto wait = next_stuck_call(patience)) action(*wait);
      }) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Watchdog::set(const std::optional<Wait>& wait) {
  const std::lock_guard lock(mutex_);
  wait_ = wait;
  ++changes_;
}

// It counts its own naps instead of reading a clock, so that a job that was suspended and resumed
// does not look stuck.
std::optional<Wait> Watchdog::next_stuck_call(double patience) {
  constexpr std::chrono::duration<double> nap(0.05);
  std::unique_lock lock(mutex_);
  std::uint64_t seen = changes_;
  double stuck_for = 0.0;
  while (!wake_.wait_for(lock, nap, [this] { return dismissed_; })) {
    stuck_for = wait_ && changes_ == seen ? stuck_for + nap.count() : 0.0;
    seen = changes_;
    if (stuck_for > patience) return wait_;
  }
  return std::nullopt;
}

}  // namespace halolab
