#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>

#include "halolab/exchange/deadlock.hpp"
#include "halolab/measure/stall_timer.hpp"

namespace halolab {

// Notices when the main thread stays in one of the blocking calls that it is told of. It makes no
// MPI call, so it cannot tell a deadlock from a slow neighbour.
class Watchdog {
 public:
  // Runs on the timer's thread, while the main one is still stuck.
  using Action = std::function<void(const Wait&)>;

  // Marks a blocking call, from here to the end of the scope. The watchdog may be null.
  class [[nodiscard]] Guard {
   public:
    Guard(Watchdog* watchdog, const Wait& wait) : watchdog_(watchdog) {
      if (watchdog_ != nullptr) watchdog_->set(wait);
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() {
      if (watchdog_ != nullptr) watchdog_->set(std::nullopt);
    }

   private:
    Watchdog* watchdog_;
  };

  Watchdog(double patience, Action action);

 private:
  void set(const std::optional<Wait>& wait);
  std::optional<Wait> get();

  std::mutex mutex_;
  std::optional<Wait> wait_;
  std::uint64_t changes_ = 0;
  StallTimer timer_;
};

}  // namespace halolab
