#include "halolab/exchange/watchdog.hpp"

#include <utility>

namespace halolab {

Watchdog::Watchdog(double patience, Action action)
    : timer_(
          patience,
          [this] {
            const std::lock_guard lock(mutex_);
            return wait_ ? std::optional(changes_) : std::nullopt;
          },
          [this, action = std::move(action)](double) {
            if (const auto wait = get()) action(*wait);
          }) {}

void Watchdog::set(const std::optional<Wait>& wait) {
  const std::lock_guard lock(mutex_);
  wait_ = wait;
  ++changes_;
}

std::optional<Wait> Watchdog::get() {
  const std::lock_guard lock(mutex_);
  return wait_;
}

}  // namespace halolab
