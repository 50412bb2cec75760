#pragma once

#include <functional>

namespace halolab {

// Seconds that CPUs spent working. This is never elapsed time: threads add up, sleep counts for
// nothing, and a rank that spins in MPI counts in full.
struct CpuTime {
  double user = 0.0;
  double system = 0.0;

  double total() const { return user + system; }
  CpuTime operator-(const CpuTime& earlier) const {
    return {user - earlier.user, system - earlier.system};
  }
};

// Counts all this process's threads, since it began.
CpuTime process_cpu_time();
// Counts the calling thread alone, user and system together.
double thread_cpu_seconds();

// One piece of threaded work, as three clocks see it.
struct TeamSeconds {
  double wall = 0.0;
  double process_cpu = 0.0;
  double main_thread_cpu = 0.0;
};

// Runs `work(0)` on the calling thread and `work(1)` to `work(threads - 1)` on new ones.
TeamSeconds time_team(int threads, const std::function<void(int)>& work);

}  // namespace halolab
