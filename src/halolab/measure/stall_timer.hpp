#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <optional>
#include <thread>

namespace halolab {

// A thread that notices when something has stood still for too long.
class StallTimer {
 public:
  // A number that changes whenever there is progress, or nothing while none is expected.
  using Probe = std::function<std::optional<std::uint64_t>()>;
  using Action = std::function<void(double seconds_stalled)>;

  // Both functions run on the timer's thread. The action runs once in a stall that outlasts
  // `patience` seconds. If that stall ends after all, the next must last twice as long to count.
  StallTimer(double patience, Probe probe, Action action);

 private:
  void watch(const std::stop_token& stop, double patience);

  Probe probe_;
  Action action_;
  std::condition_variable_any wake_;
  std::jthread thread_;
};

}  // namespace halolab
