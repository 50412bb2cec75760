#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "halolab/exchange/deadlock.hpp"

namespace halolab {

// A thread that notices when the main one stays in a blocking call. It makes no MPI call, so it
// cannot tell a deadlock from a slow neighbour.
class Watchdog {
 public:
  // Runs at most once, on the watchdog's thread, while the main one is still stuck.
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
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  void set(const std::optional<Wait>& wait);
  std::optional<Wait> next_stuck_call(double patience);

  std::mutex mutex_;
  std::condition_variable wake_;
  std::optional<Wait> wait_;
  std::uint64_t changes_ = 0;
  bool dismissed_ = false;
  std::thread thread_;
};

}  // namespace halolab
