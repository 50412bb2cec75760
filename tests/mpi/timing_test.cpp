#include "halolab/mpi/timing.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <chrono>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "support/world.hpp"

namespace halolab::mpi {
namespace {

using testing::world;

TEST(Timing, GivesTheSlowestTheLeastAndTheMeanOverRanks) {
  const RankSeconds seconds = over_ranks(world(), world().rank() + 1.0);
  EXPECT_EQ(seconds.slowest, world().size());
  EXPECT_EQ(seconds.min, 1.0);
  EXPECT_EQ(seconds.mean, (world().size() + 1) / 2.0);
}

TEST(Timing, AddsCpuTimeOverRanks) {
  const CpuTime time = summed_over_ranks(world(), {2.0, 0.5});
  EXPECT_EQ(time.user, 2.0 * world().size());
  EXPECT_EQ(time.system, 0.5 * world().size());
}

TEST(Timing, OneLateRankSetsTheTimeOnAll) {
  const Work work = [] {
    if (world().rank() == world().size() - 1) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  };
  const Timing timing = time_repeatedly(world(), work, {.samples = 3});
  EXPECT_GE(timing.slowest.low, 0.005);
  EXPECT_EQ(timing.slowest.samples, 3);
}

TEST(Timing, WorksWarmUpAndThenTakeTurns) {
  std::string calls;
  time_in_turns(world(), {[&] { calls += 'a'; }, [&] { calls += 'b'; }}, {2, 0.0});
  EXPECT_EQ(calls, "ababab");
}

TEST(Timing, ShortWorkRehearsesAWholeSampleInEveryTurn) {
  int calls = 0;
  const Work counted = [&] { ++calls; };
  std::vector<int> calls_so_far;  // at each call of the slow work, which ends every turn
  const Work slow = [&] {
    calls_so_far.push_back(calls);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  };
  time_in_turns(world(), {counted, slow}, {2, 1e-3});
  const int in_last_turn = calls_so_far.back() - calls_so_far[calls_so_far.size() - 2];
  // A sample is a power of two of calls, and so are two samples, but not one and a call.
  EXPECT_TRUE(std::has_single_bit(static_cast<unsigned>(in_last_turn))) << in_last_turn;
}

TEST(Timing, SlowWorkGetsFewerSamplesAndIsCalledNoisy) {
  const Work work = [] { std::this_thread::sleep_for(std::chrono::milliseconds(5)); };
  const Timing timing = time_repeatedly(world(), work, {.samples = 100, .patience = 0.012});
  EXPECT_LE(timing.slowest.samples, 3);
  EXPECT_TRUE(timing.slowest.noisy());
}

TEST(Timing, WorkIsCalledOftenEnoughToFillASample) {
  if (world().size() > 1) GTEST_SKIP() << "one rank is enough";
  constexpr double never_full = std::numeric_limits<double>::infinity();
  int calls = 0;
  time_repeatedly(world(), [&] { ++calls; }, {1, never_full});
  EXPECT_GT(calls, 1'000'000);
}

// By its own clock, the last rank would fill a sample with far fewer calls than the others.
TEST(Timing, AllRanksCallShortWorkEquallyOften) {
  int calls = 0;
  const Work work = [&] {
    ++calls;
    if (world().rank() == world().size() - 1)
      std::this_thread::sleep_for(std::chrono::microseconds(200));
  };
  time_repeatedly(world(), work, {3, 1e-3});
  EXPECT_EQ(world().reduced(calls, MPI_MAX), calls);
}

}  // namespace
}  // namespace halolab::mpi
