#include "halolab/measure/thread_team.hpp"

#include <future>
#include <vector>

#include "halolab/measure/clock.hpp"
#include "halolab/measure/cpu_time.hpp"

namespace halolab {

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
