#include "halolab/measure/cpu_time.hpp"

#include <sys/resource.h>

#include <ctime>
#include <future>
#include <vector>

#include "halolab/measure/clock.hpp"

namespace halolab {

CpuTime process_cpu_time() {
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {seconds(usage.ru_utime), seconds(usage.ru_stime)};
}

double thread_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

TeamSeconds time_team(int threads, const std::function<void(int)>& work) {
  const Stopwatch wall;
  const CpuTime process = process_cpu_time();
  const double main_thread = thread_cpu_seconds();

  std::vector<std::future<void>> others;
  for (int n = 1; n < threads; ++n) others.push_back(std::async(std::launch::async, work, n));
  work(0);
  for (auto& other : others) other.get();

  return {wall.seconds(), (process_cpu_time() - process).total(),
          thread_cpu_seconds() - main_thread};
}

}  // namespace halolab
