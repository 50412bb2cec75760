#pragma once

#include <functional>

namespace halolab {

// One piece of threaded work, as three clocks see it.
struct TeamSeconds {
  double wall = 0.0;
  double process_cpu = 0.0;
  double main_thread_cpu = 0.0;
};

// Runs `work(0)` on the calling thread and `work(1)` to `work(threads - 1)` on new ones.
TeamSeconds time_team(int threads, const std::function<void(int)>& work);

}  // namespace halolab
