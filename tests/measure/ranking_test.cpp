#include "halolab/measure/ranking.hpp"

#include <gtest/gtest.h>

#include "support/random.hpp"

namespace halolab {
namespace {

constexpr int usual_rounds = 15;

// Its speed wanders by up to a tenth a round, a time has 3% of noise, and one in twenty is
// interrupted. In any round a burst may begin, for all contenders or for one. It lasts up to six
// rounds, and makes each time that it meets 1.5 to 4 times as long.
class NoisyMachine {
 public:
  struct Chances {
    double of_burst_on_all;
    double of_burst_on_each;
  };

  explicit NoisyMachine(Chances chances) : chances_(chances) {}

  std::vector<Rounds> race_of(const std::vector<double>& true_times) {
    const std::vector<bool> on_all = bursts(chances_.of_burst_on_all);
    std::vector<std::vector<bool>> on_each(true_times.size());
    for (auto& own : on_each) own = bursts(chances_.of_burst_on_each);
    std::vector<double> speeds{1.0};
    while (std::ssize(speeds) <= usual_rounds)
      speeds.push_back(speeds.back() * random_.real(0.9, 1.1));
    const auto time = [&](std::size_t n, int round) {
      const double interruption = random_.between(1, 20) == 1 ? random_.real(1.2, 5) : 1.0;
      const double burst = on_all[round] || on_each[n][round] ? random_.real(1.5, 4) : 1.0;
      return true_times[n] / speeds[round] * random_.real(0.97, 1.03) * interruption * burst;
    };
    return race(std::vector<Entrant>(true_times.size()), usual_rounds, time);
  }

 private:
  std::vector<bool> bursts(double chance) {
    std::vector<bool> in_round;
    for (int left = 0; std::ssize(in_round) <= usual_rounds; --left) {
      if (random_.real(0, 1) < chance) left = std::max(left, random_.between(1, 6));
      in_round.push_back(left > 0);
    }
    return in_round;
  }

  Chances chances_;
  testing::Random random_{1};
};

bool sat_out(const Rounds& rounds) {
  return std::count(rounds.begin(), rounds.end(), std::nullopt) > 0;
}

std::vector<int> places_after(const std::vector<Rounds>& contenders) {
  const Rounds& fastest = contenders[fastest_of(contenders)];
  std::vector<Estimate> ratios;
  for (const Rounds& own : contenders) ratios.push_back(paired_ratio(own, fastest));
  return places_of(ratios);
}

TEST(Race, BurstsOfNoiseRarelyPutTheBestOutAndSlowContendersStillSitOut) {
  constexpr int trials = 1000;
  const std::vector<double> true_times{1, 1.01, 1.02, 1.03, 1.05, 1.1, 2, 30};
  for (const NoisyMachine::Chances chances :
       {NoisyMachine::Chances{0.1, 0}, {0, 0.02}, {0.05, 0.02}}) {
    NoisyMachine machine(chances);
    std::vector<int> times_out(true_times.size());
    for (int trial = 0; trial < trials; ++trial) {
      const std::vector<Rounds> contenders = machine.race_of(true_times);
      for (std::size_t n = 0; n < contenders.size(); ++n) times_out[n] += sat_out(contenders[n]);
    }
    SCOPED_TRACE(::testing::PrintToString(times_out));
    EXPECT_LT(times_out[0], trials / 100);
    EXPECT_GT(times_out[6], trials / 2);
    EXPECT_EQ(times_out[7], trials);
  }
}

TEST(Race, TenPercentSlowerLeavesFirstPlaceAndAnEqualStaysInIt) {
  NoisyMachine machine({0, 0});
  constexpr int trials = 200;
  for (const int equals : {2, 12}) {
    std::vector<double> true_times(equals + 1, 1.0);
    true_times.front() = 1.1;
    int slower_left = 0;
    int equal_stayed = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const std::vector<int> places = places_after(machine.race_of(true_times));
      slower_left += places.front() > 1;
      equal_stayed += places.back() == 1;
    }
    EXPECT_GE(slower_left, 0.95 * trials) << equals;
    EXPECT_GE(equal_stayed, 0.95 * trials) << equals;
  }
}

// The rounds that the first entrant runs. It takes 3 s and later 0.9 s, and its rival always 1 s.
std::vector<int> rounds_run(const std::vector<Entrant>& entrants, int slow_until = usual_rounds) {
  std::vector<int> rounds;
  race(entrants, usual_rounds, [&](std::size_t n, int round) {
    if (n > 0) return 1.0;
    rounds.push_back(round);
    return round <= slow_until ? 3.0 : 0.9;
  });
  return rounds;
}

TEST(Race, ASlowContenderSitsOutAfterSixRoundsButForASecondChance) {
  EXPECT_EQ(rounds_run({{}, {}}), (std::vector{0, 1, 2, 3, 4, 5, 6, 10}));
}

TEST(Race, TheVictimOfALongBurstComesBack) {
  EXPECT_EQ(rounds_run({{}, {}}, 9), (std::vector{0, 1, 2, 3, 4, 5, 6, 10, 11, 12, 13, 14, 15}));
}

TEST(Race, OnlyOneThatMayWinPutsOthersOutAndSomeNeverSitOut) {
  EXPECT_EQ(rounds_run({{}, {.may_win = false}}).back(), usual_rounds);
  EXPECT_EQ(rounds_run({{.never_sits_out = true}, {}}).back(), usual_rounds);
}

TEST(Ranking, PairsAreOfTheSameRound) {
  const Rounds whole{1, 2, 4, 8};
  const Rounds with_gaps{3, std::nullopt, std::nullopt, 24};
  EXPECT_EQ(paired_ratio(with_gaps, whole).low, 3);
  EXPECT_EQ(paired_ratio(with_gaps, whole).high, 3);
  EXPECT_EQ(paired_difference(with_gaps, whole).median, 9);
}

TEST(Ranking, APlaceNeverContradictsTheIntervals) {
  NoisyMachine machine({0.05, 0.05});
  for (int trial = 0; trial < 200; ++trial) {
    const std::vector<Rounds> contenders = machine.race_of({1, 1.02, 1.05, 1.1, 1.3, 2});
    const std::vector<int> places = places_after(contenders);
    const Rounds& fastest = contenders[fastest_of(contenders)];
    for (std::size_t n = 0; n < contenders.size(); ++n) {
      const Estimate own = paired_ratio(contenders[n], fastest);
      ASSERT_EQ(places[n] == 1, own.low <= 1.02) << trial;
      for (std::size_t other = 0; other < contenders.size(); ++other) {
        const bool lies_above = own.low > 1.02 * paired_ratio(contenders[other], fastest).high;
        ASSERT_TRUE(!lies_above || places[n] > places[other]) << trial;
      }
    }
  }
}

TEST(Ranking, ANoisyContenderDoesNotLinkTheOthers) {
  const Rounds noisy{0.5, 40, 0.5, 40, 0.5, 40};
  EXPECT_EQ(places_after({Rounds(6, 1.0), noisy, Rounds(6, 33.0)}), (std::vector{1, 1, 2}));
}

TEST(Ranking, TwoRoundsRankNothing) {
  EXPECT_EQ(places_after({Rounds(2, 1.0), Rounds(2, 33.0)}), (std::vector{1, 1}));
}

}  // namespace
}  // namespace halolab
