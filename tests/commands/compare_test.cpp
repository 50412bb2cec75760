#include <gmock/gmock.h>

#include "compare/compare.hpp"
#include "halolab/input/config.hpp"
#include "halolab/input/load.hpp"
#include "support/quiet_run.hpp"

namespace halolab::app {
namespace {

using ::testing::HasSubstr;

Config input_with(const Overrides& overrides = {}) {
  return parse_config("grid.cells = [64, 64]", "case.toml", overrides);
}

// The machine's speed halves over the rounds, so that all rows' times overlap.
ComparedRow row_taking(Mode mode, double seconds, int halo = 1, std::uint64_t checksum = 1) {
  std::vector<Sample> samples(7);
  for (std::size_t round = 0; round < samples.size(); ++round) {
    samples[round].solve.slowest = seconds * (1 + static_cast<double>(round) / 6);
    samples[round].ending.checksum = checksum;
  }
  ComparedRow row;
  row.choice = {mode, decompose(input_with(), 2), halo};
  row.measured = measurement_of(samples);
  return row;
}

Comparison comparison_of(std::vector<ComparedRow> rows) {
  Comparison comparison{.rows = std::move(rows)};
  comparison.relate_rows();
  return comparison;
}

TEST(Comparison, RowsAreSortedAndPlacedByTheirRatiosWithinARound) {
  const Comparison comparison =
      comparison_of({ComparedRow{}, row_taking(Mode::rma, 1.5), row_taking(Mode::nonblocking, 1.25),
                     row_taking(Mode::overlap, 1.01), row_taking(Mode::sendrecv, 1),
                     row_taking(Mode::blocking, 0.5)});
  std::vector<int> places;
  for (int n = 0; n < 5; ++n) places.push_back(comparison.rows[n].measured->place);
  EXPECT_EQ(places, (std::vector{1, 2, 2, 4, 5}));
  EXPECT_EQ(comparison.recommended()->choice.mode, Mode::sendrecv) << "blocking is not safe";
  EXPECT_DOUBLE_EQ(comparison.rows[4].measured->ratio_to_best.median, 1.5);
  EXPECT_DOUBLE_EQ(*comparison.rows[4].measured->ratio, 1.2);
  EXPECT_FALSE(comparison.rows[5].measured);
}

TEST(Comparison, TheVerdictSetsTheBestAgainstWhatRunWouldDo) {
  const Comparison comparison =
      comparison_of({row_taking(Mode::nonblocking, 3), row_taking(Mode::nonblocking, 2, 10),
                     row_taking(Mode::overlap, 1, 10), row_taking(Mode::persistent, 1.01, 10)});
  const CompareVerdict verdict =
      verdict_on(comparison, *choose_workload(testing::quiet_job(), input_with()));
  EXPECT_EQ(verdict.best, &comparison.rows[0]);
  EXPECT_EQ(verdict.tied, std::vector{&comparison.rows[1]});
  EXPECT_EQ(verdict.own, &comparison.rows[2]);
  EXPECT_EQ(verdict.beaten, verdict.own);

  const CompareVerdict untimed = verdict_on(
      comparison, *choose_workload(testing::quiet_job(), input_with({"decomposition.tiles=3x1"})));
  EXPECT_EQ(untimed.own, nullptr);
  EXPECT_EQ(untimed.beaten, &comparison.rows[3]);
}

TEST(Comparison, ALossAgreesWithTheRatioOfARowThatDroppedOut) {
  ComparedRow slower = row_taking(Mode::rma, 2);
  ComparedRow faster = row_taking(Mode::nonblocking, 1);
  slower.measured->rounds.resize(3);
  slower.measured->per_iteration.median = slower.measured->rounds[1];
  slower.measured->shares = faster.measured->shares = {.wait = 1};
  EXPECT_DOUBLE_EQ(main_loss(slower, faster).seconds, slower.measured->per_iteration.median / 2);
}

TEST(Comparison, ALossIsBlamedOnWhatGrewMost) {
  ComparedRow faster = row_taking(Mode::nonblocking, 1, 4);
  faster.measured->shares = {.pack = 0.1, .wait = 0.1, .compute = 0.8};
  const auto cause_with = [&](const Shares& shares, int halo = 4, double imbalance = 1) {
    ComparedRow slower = row_taking(Mode::rma, 2, halo);
    slower.measured->shares = shares;
    slower.measured->imbalance = imbalance;
    return main_loss(slower, faster).cause;
  };
  EXPECT_THAT(cause_with({.pack = 0.5, .wait = 0.1, .compute = 0.4}), HasSubstr("packing"));
  EXPECT_THAT(cause_with({.wait = 0.6, .compute = 0.4}), HasSubstr("for messages"));
  EXPECT_THAT(cause_with({.wait = 0.6, .compute = 0.4}, 4, 1.9), HasSubstr("for a rank"));
  EXPECT_THAT(cause_with({.compute = 1}, 32), HasSubstr("wider halo"));
  EXPECT_THAT(cause_with({.compute = 1}, 1), HasSubstr("narrower halo"));
}

TEST(Comparison, TheRowWhoseBitsDifferIsNamedAndNotRecommended) {
  const Comparison comparison =
      comparison_of({row_taking(Mode::neighbor, 1, 1, 77), row_taking(Mode::nonblocking, 2),
                     row_taking(Mode::rma, 3)});
  EXPECT_FALSE(comparison.bits_agree());
  EXPECT_FALSE(comparison.rows[0].measured->same_bits);
  EXPECT_EQ(comparison.recommended(), &comparison.rows[1]);
}

TEST(Comparison, OfTwoRowsThatDifferNeitherIsCalledRight) {
  const Comparison comparison =
      comparison_of({row_taking(Mode::nonblocking, 1, 1, 77), row_taking(Mode::rma, 1, 1, 5)});
  for (const ComparedRow& row : comparison.rows) EXPECT_FALSE(row.measured->same_bits);
}

TEST(Comparison, OneInterruptedRepeatDoesNotChangeTheShares) {
  Sample usual;
  usual.seconds = {.pack = 1, .wait = 1, .compute = 6};
  std::vector<Sample> samples(3, usual);
  samples.front().seconds.wait = 99;
  const Shares shares = measurement_of(samples).shares;
  EXPECT_EQ(shares.wait, 0.125);
  EXPECT_EQ(shares.compute, 0.75);
}

TEST(Comparison, BitsMustAgreeBetweenRepeatsToo) {
  std::vector<Sample> samples(3);
  EXPECT_TRUE(measurement_of(samples).same_bits);
  samples.back().ending.checksum = 5;
  EXPECT_FALSE(measurement_of(samples).same_bits);
}

}  // namespace
}  // namespace halolab::app
