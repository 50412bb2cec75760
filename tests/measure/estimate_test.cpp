#include "halolab/measure/estimate.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace halolab {
namespace {

std::vector<double> one_to(int n) {
  std::vector<double> values(n);
  std::iota(values.rbegin(), values.rend(), 1.0);
  return values;
}

// How often the interval of n draws holds the distribution's true median.
template <class Distribution>
double coverage(Distribution distribution, double true_median, int n) {
  constexpr int trials = 4000;
  std::mt19937_64 engine(n);
  std::vector<double> samples(n);
  int held = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::generate(samples.begin(), samples.end(), [&] { return distribution(engine); });
    const Estimate estimate = estimate_median(samples);
    if (estimate.low <= true_median && true_median <= estimate.high) ++held;
  }
  return static_cast<double>(held) / trials;
}

TEST(Estimate, TheIntervalHoldsAKnownMedianNineteenTimesInTwenty) {
  for (const int n : {6, 11, 17, 100}) {
    for (const double held : {coverage(std::lognormal_distribution(0.0, 1.0), 1.0, n),
                              coverage(std::exponential_distribution(1.0), std::log(2.0), n),
                              coverage(std::cauchy_distribution(3.0, 1.0), 3.0, n)}) {
      EXPECT_GT(held, 0.94) << n << " samples";  // 0.95, less three standard errors
      EXPECT_LT(held, 0.995) << n << " samples";
    }
  }
}

TEST(Estimate, TheIntervalIsThatOfTheSignTest) {
  const struct {
    int n;
    double low;
  } table[] = {{6, 1}, {9, 2}, {20, 6}, {100, 40}, {10'000, 4902}};
  for (const auto& row : table) {
    const Estimate estimate = estimate_median(one_to(row.n));
    EXPECT_EQ(estimate.median, (row.n + 1) / 2.0);
    EXPECT_EQ(estimate.low, row.low);
    EXPECT_EQ(estimate.high, row.n + 1 - row.low);
  }
}

TEST(Estimate, FewOrScatteredSamplesAreNoisyButOneOutlierIsNot) {
  EXPECT_TRUE(estimate_median({}).noisy());
  EXPECT_TRUE(estimate_median({1, 1, 1, 1, 1}).noisy());
  EXPECT_TRUE(estimate_median(one_to(20)).noisy());
  EXPECT_FALSE(estimate_median({1, 1.01, 1.02, 0.99, 50, 1, 1.03, 0.98, 1}).noisy());
}

TEST(Estimate, IntervalsThatTouchOverlap) {
  const Estimate estimate{2, 1, 3, 9};
  EXPECT_TRUE(estimate.overlaps(estimate.times(3)));
  EXPECT_FALSE(estimate.overlaps(estimate.times(4)));
  EXPECT_FALSE(estimate.times(4).overlaps(estimate));
}

TEST(FitLine, NoiseInLongTimesDoesNotDrownTheIntercept) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution noise(0.95, 1.05);
  std::vector<double> bytes;
  std::vector<double> seconds;
  for (int power = 3; power < 25; ++power) {
    bytes.push_back(std::ldexp(1.0, power));
    seconds.push_back((2e-6 + bytes.back() / 5e9) * noise(engine));
  }
  const LineFit line = fit_line(bytes, seconds);
  EXPECT_NEAR(line.intercept, 2e-6, 1e-7);
  EXPECT_NEAR(1 / line.slope, 5e9, 2.5e8);
}

TEST(FitLine, OneXGivesAFlatLine) {
  const LineFit line = fit_line(std::vector{0.1, 0.1, 0.1}, std::vector{3.0, 3.0, 3.0});
  EXPECT_DOUBLE_EQ(line.intercept, 3.0);
  EXPECT_EQ(line.slope, 0.0);
}

}  // namespace
}  // namespace halolab
