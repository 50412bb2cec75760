#include "halolab/measure/cpu_time.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "halolab/measure/clock.hpp"
#include "halolab/mpi/node.hpp"

namespace halolab {
namespace {

// The work is an amount of CPU time, so what the clocks must show does not depend on the load.
TeamSeconds burn(double seconds, int threads) {
  return time_team(threads, [=](int) {
    const double end = thread_cpu_seconds() + seconds / threads;
    while (thread_cpu_seconds() < end) {
    }
  });
}

TEST(CpuTime, WithTenThreadsWallTimeStaysTrueWhileTheMainThreadsTimeFalls) {
  const double work = 0.3;
  const auto cores = static_cast<double>(mpi::allowed_cpus().size());
  const TeamSeconds one = burn(work, 1);
  const Stopwatch outside;
  const TeamSeconds ten = burn(work, 10);

  EXPECT_LE(ten.wall, outside.seconds());
  EXPECT_GE(ten.wall, 0.99 * work / cores);
  EXPECT_GE(ten.process_cpu, 0.95 * work);
  EXPECT_GE(one.main_thread_cpu, work);
  EXPECT_LT(ten.main_thread_cpu, one.main_thread_cpu / 4);
}

TEST(CpuTime, SleepIsWallTimeOnly) {
  const TeamSeconds seconds =
      time_team(1, [](int) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); });
  EXPECT_GE(seconds.wall, 0.1);
  EXPECT_LT(seconds.process_cpu, 0.05);
}

}  // namespace
}  // namespace halolab
