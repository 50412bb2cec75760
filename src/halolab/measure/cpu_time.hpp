#pragma once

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

// Of all this process's threads, since it began.
CpuTime process_cpu_time();
// Of the calling thread alone, user and system together.
double thread_cpu_seconds();

}  // namespace halolab
