#include <gtest/gtest.h>

#include "halolab/study/compare_sample.hpp"

namespace halolab {
namespace {

ComparedRow row_taking(Mode mode, double low, double high, std::uint64_t checksum = 1) {
  ComparedRow row;
  row.mode = mode;
  row.measured = Measurement{};
  row.measured->solve.slowest = {(low + high) / 2, low, high, 7};
  row.measured->checksum = checksum;
  return row;
}

TEST(Comparison, RowsWhoseIntervalsOverlapShareAPlace) {
  std::vector rows{row_taking(Mode::chain, 9, 11), row_taking(Mode::nonblocking, 1, 3),
                   row_taking(Mode::rma, 2.5, 6), row_taking(Mode::overlap, 5, 7), ComparedRow{}};
  relate_rows(rows);
  EXPECT_EQ(rows[0].measured->place, 2);
  for (const int n : {1, 2, 3}) EXPECT_EQ(rows[n].measured->place, 1);
  EXPECT_EQ(rows[0].measured->ratio, 5.0);
}

TEST(Comparison, TooFewRepeatsRankNothing) {
  std::vector rows{row_taking(Mode::chain, 9, 11), row_taking(Mode::nonblocking, 1, 3)};
  for (ComparedRow& row : rows) row.measured->solve.slowest.samples = 2;
  relate_rows(rows);
  EXPECT_EQ(rows[0].measured->place, 1);
}

TEST(Comparison, TheRowWhoseBitsDifferIsNamed) {
  Comparison comparison;
  comparison.rows = {row_taking(Mode::neighbor, 1, 2, 77), row_taking(Mode::nonblocking, 1, 2),
                     row_taking(Mode::rma, 1, 2)};
  relate_rows(comparison.rows);
  EXPECT_FALSE(comparison.bits_agree());
  EXPECT_FALSE(comparison.rows[0].measured->same_bits);
  EXPECT_TRUE(comparison.rows[1].measured->same_bits);
}

TEST(Comparison, OfTwoRowsThatDifferNeitherIsCalledRight) {
  std::vector rows{row_taking(Mode::nonblocking, 1, 2, 77), row_taking(Mode::rma, 1, 2, 5)};
  relate_rows(rows);
  for (const ComparedRow& row : rows) EXPECT_FALSE(row.measured->same_bits);
}

TEST(Comparison, OneInterruptedRepeatDoesNotChangeTheShares) {
  Sample usual;
  usual.exchanging.mean = 2;
  usual.mean_pack = 1;
  usual.compute.mean = 6;
  std::vector<Sample> samples(3, usual);
  samples.front().exchanging.mean = 100;
  const Shares shares = measurement_of(samples).shares;
  EXPECT_EQ(shares.wait, 0.125);
  EXPECT_EQ(shares.compute, 0.75);
}

TEST(Comparison, BitsMustAgreeBetweenRepeatsToo) {
  std::vector<Sample> samples(3);
  EXPECT_TRUE(measurement_of(samples).same_bits);
  samples.back().checksum = 5;
  EXPECT_FALSE(measurement_of(samples).same_bits);
}

}  // namespace
}  // namespace halolab
