#include "halolab/measure/ranking.hpp"

#include <gtest/gtest.h>

#include "support/random.hpp"

namespace halolab {
namespace {

// A race as `compare` runs it, on a machine whose speed wanders by up to a tenth a round, with 3%
// of noise, and with one time in twenty interrupted.
std::vector<Rounds> race(testing::Random& random, const std::vector<double>& true_times) {
  std::vector<Rounds> contenders(true_times.size());
  std::vector<bool> running(true_times.size(), true);
  double speed = 1.0;
  for (int round = 0; round < 15; ++round) {
    speed *= random.real(0.9, 1.1);
    for (std::size_t n = 0; n < contenders.size(); ++n) {
      const double interruption = random.between(1, 20) == 1 ? random.real(1.2, 5) : 1.0;
      const double seconds = true_times[n] / speed * random.real(0.97, 1.03) * interruption;
      if (running[n]) contenders[n].push_back(seconds);
    }
    const Rounds& leader = contenders[fastest_of(contenders)];
    for (std::size_t n = 0; n < contenders.size(); ++n) {
      running[n] = running[n] && !hopeless(paired_ratio(contenders[n], leader));
    }
  }
  return contenders;
}

TEST(Ranking, TenPercentSlowerLeavesFirstPlaceAndAnEqualStaysInIt) {
  testing::Random random(1);
  constexpr int trials = 200;
  for (const int equals : {2, 12}) {
    std::vector<double> true_times(equals + 1, 1.0);
    true_times.front() = 1.1;
    int slower_left = 0;
    int equal_stayed = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const std::vector<int> places = places_of(race(random, true_times));
      slower_left += places.front() > 1;
      equal_stayed += places.back() == 1;
    }
    EXPECT_GE(slower_left, 0.95 * trials) << equals;
    EXPECT_GE(equal_stayed, 0.95 * trials) << equals;
  }
}

TEST(Ranking, AFarSlowerContenderDropsOutEarlyAndComesLast) {
  testing::Random random(2);
  const std::vector<Rounds> contenders = race(random, {33, 1.3, 1});
  EXPECT_EQ(contenders[0].size(), 3);
  EXPECT_LT(contenders[1].size(), 15);
  EXPECT_EQ(fastest_of(contenders), 2);
  EXPECT_EQ(places_of(contenders), (std::vector{3, 2, 1}));
}

TEST(Ranking, ANoisyContenderDoesNotLinkTheOthers) {
  const Rounds noisy{0.5, 40, 0.5, 40, 0.5, 40};
  EXPECT_EQ(places_of({Rounds(6, 1.0), noisy, Rounds(6, 33.0)}), (std::vector{1, 1, 2}));
}

TEST(Ranking, TwoRoundsRankNothing) {
  EXPECT_EQ(places_of({Rounds(2, 1.0), Rounds(2, 33.0)}), (std::vector{1, 1}));
}

}  // namespace
}  // namespace halolab
