#include "halolab/measure/stall_timer.hpp"

#include <gtest/gtest.h>

#include <future>
#include <vector>

namespace halolab {
namespace {

using Readings = std::vector<std::optional<std::uint64_t>>;

// The readings at which the timer acts. It takes one in 0.02 s, so its patience is 2.5 of them.
std::vector<std::size_t> alarms_at(const Readings& readings) {
  std::vector<std::size_t> alarms;
  std::size_t taken = 0;
  std::promise<void> all_taken;
  {
    const auto probe = [&]() -> std::optional<std::uint64_t> {
      if (taken == readings.size()) all_taken.set_value();
      return taken++ < readings.size() ? readings[taken - 1] : std::nullopt;
    };
    std::future<void> end = all_taken.get_future();
    const StallTimer timer(0.05, probe, [&](double) { alarms.push_back(taken - 1); });
    end.wait();
  }
  return alarms;
}

TEST(StallTimer, IsSilentWhileThereIsProgressOrNoneIsExpected) {
  EXPECT_TRUE(alarms_at({1, 1, 1, 2, 2, 2, {}, {}, {}, {}, {}, 2, 2}).empty());
}

TEST(StallTimer, ActsOnceAndThenOnlyOnAStallTwiceAsLong) {
  Readings readings(6, 1);
  readings.insert(readings.end(), 9, 2);
  EXPECT_EQ(alarms_at(readings), std::vector<std::size_t>{3});
  readings.insert(readings.end(), 5, 2);
  EXPECT_EQ(alarms_at(readings).size(), 2U);
}

}  // namespace
}  // namespace halolab
