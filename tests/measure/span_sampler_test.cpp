#include "halolab/measure/span_sampler.hpp"

#include <gmock/gmock.h>

#include <vector>

namespace halolab {
namespace {

constexpr double clock_seconds = 25e-9;

struct Played {
  std::vector<double> estimates;  // of each span's seconds in one iteration
  double clock_share = 0.0;
};

// Each iteration computes for a while, and then has spans of these lengths.
Played play(int iterations, double computing, const std::vector<double>& lengths) {
  SpanSampler sampler(0.0, clock_seconds);
  Played played{std::vector<double>(lengths.size())};
  double now = 0.0;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    now += computing;
    for (std::size_t n = 0; n < lengths.size(); ++n) {
      const double begin = now;
      now += lengths[n];
      if (!sampler.chooses_next()) continue;
      played.estimates[n] += sampler.weigh(begin, now + clock_seconds) / iterations;
      now += 2 * clock_seconds;
      played.clock_share += 2 * clock_seconds;
    }
  }
  played.clock_share /= now;
  return played;
}

TEST(SpanSampler, TimesEverySpanOfALargeTile) {
  const std::vector lengths{1e-7, 3e-5, 2e-6};
  EXPECT_THAT(play(1000, 1e-3, lengths).estimates,
              ::testing::Pointwise(::testing::DoubleNear(1e-12), lengths));
}

TEST(SpanSampler, EstimatesEachSpanOfATinyTileAtLittleCost) {
  for (std::vector lengths{4e-8}; lengths.size() <= 8; lengths.push_back(1.7 * lengths.back())) {
    const Played played = play(200'000, 3e-7, lengths);
    EXPECT_LT(played.clock_share, 0.005);
    for (std::size_t n = 0; n < lengths.size(); ++n)
      EXPECT_NEAR(played.estimates[n], lengths[n], 0.1 * lengths[n]) << lengths.size();
  }
}

TEST(SpanSampler, ChoosesNothingUntilItIsStarted) { EXPECT_FALSE(SpanSampler().chooses_next()); }

}  // namespace
}  // namespace halolab
