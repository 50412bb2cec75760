#include "bench/acceptance.hpp"

#include <gmock/gmock.h>

#include <random>

namespace halolab::bench {
namespace {

// Of one second and a skewed delay, as real times are.
RowTimes drawn_times(std::mt19937& random, int rows, int samples) {
  std::exponential_distribution<double> delay(20.0);
  RowTimes times;
  std::vector<double> seconds(samples);
  for (int row = 0; row < rows; ++row) {
    for (double& sample : seconds) sample = 1 + delay(random);
    times[std::to_string(row)] = estimate_median(seconds);
  }
  return times;
}

TEST(Acceptance, HundredsOfRowsRightAtTheLimitSeldomFailByChance) {
  std::mt19937 random(1);
  for (const int samples : {6, 9, 17}) {
    int failed = 0;  // unstretched intervals would fail 28 to 55 of these
    for (int machine = 0; machine < 100; ++machine) {
      const RowTimes baseline = drawn_times(random, 300, samples);
      if (!judge(drawn_times(random, 300, samples), baseline, 1.0).too_slow.empty()) ++failed;
    }
    EXPECT_LE(failed, 2) << samples << " samples";
  }
}

TEST(Acceptance, FindsTheFewSlowRowsAmongHundredsAndPutsTheWorstFirst) {
  std::mt19937 random(2);
  const RowTimes baseline = drawn_times(random, 300, 9);
  RowTimes times = drawn_times(random, 300, 9);
  const auto slow_down = [&](const char* row, double by) { times[row] = times[row].times(by); };
  slow_down("17", 3.0);
  slow_down("200", 10.0);
  slow_down("5", 1.4);
  const Acceptance acceptance = judge(times, baseline, 1.5);
  ASSERT_EQ(acceptance.too_slow.size(), 2U);
  EXPECT_EQ(acceptance.too_slow[0].name, "200");
  EXPECT_NEAR(acceptance.too_slow[1].ratio, 3.0, 0.3);
}

TEST(Acceptance, AWideIntervalOrFewSamplesOnEitherSideLeaveDoubt) {
  const auto fails = [](const Estimate& now, const Estimate& before) {
    return !judge({{"row", now}}, {{"row", before}}, 2.0).too_slow.empty();
  };
  EXPECT_TRUE(fails({9, 8, 500, 6}, {1, 0.1, 1.1, 6}));
  EXPECT_FALSE(fails({9, 2, 10, 6}, {1, 0.9, 1.1, 6}));
  EXPECT_FALSE(fails({9, 8, 10, 6}, {1, 0.9, 4.1, 6}));
  EXPECT_FALSE(fails({9, 9, 9, 5}, {1, 1, 1, 6}));
  EXPECT_FALSE(fails({9, 9, 9, 6}, {1, 1, 1, 5}));
}

TEST(Acceptance, ARowMustBeSlowInBothRuns) {
  const Estimate fast{1, 1, 1, 9};
  const Estimate slow = fast.times(5);
  const RowTimes baseline{{"a", fast}, {"b", fast}, {"c", fast}};
  Acceptance acceptance = judge({{"a", slow}, {"b", slow}, {"c", fast}}, baseline, 2.0);
  acceptance.confirm_by(judge({{"a", fast}, {"b", slow}, {"c", slow}}, baseline, 2.0));
  ASSERT_EQ(acceptance.too_slow.size(), 1U);
  EXPECT_EQ(acceptance.too_slow[0].name, "b");
}

}  // namespace
}  // namespace halolab::bench
