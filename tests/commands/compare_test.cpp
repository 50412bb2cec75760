#include <gmock/gmock.h>

#include "compare/compare.hpp"
#include "halolab/input/config.hpp"
#include "halolab/input/load.hpp"
#include "workloads/poisson/poisson.hpp"

namespace halolab::app {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Config input_with(const Overrides& overrides = {}) {
  return parse_config("grid.cells = [64, 64]", "case.toml", overrides);
}

// Seven trials, over which the machine's speed halves, so that all rows' times overlap. By default
// a row differs from the input in one setting.
struct Timed {
  Mode mode = Mode::nonblocking;
  double seconds = 1;
  int changes = 1;
  int halo = 1;
  double bare_exchange = 0.01;
  Shares shares{.compute = 1};
  double imbalance = 1;
  std::uint64_t checksum = 1;
  std::vector<double> noise = std::vector(7, 1.0);  // a factor for each round

  ComparedRow row() const {
    std::vector<Sample> samples;
    for (int round = 0; round < std::ssize(noise); ++round) {
      const double slowdown = noise[round] * (1 + round / 6.0);
      const double time = seconds * slowdown;
      samples.push_back({.round = round,
                         .ending = {.iterations = 10, .checksum = checksum},
                         .trial = {time},
                         .seconds = {time * shares.pack, time * shares.wait, time * shares.compute},
                         .bare_exchange = bare_exchange * slowdown,
                         .imbalance = imbalance});
    }
    return {.choice = {mode, decompose(input_with(), 2), halo},
            .traffic = {},
            .changes = changes,
            .measured = measurement_of(samples)};
  }
};

Comparison comparison_of(const std::vector<Timed>& rows, bool imitates_code = false) {
  Comparison comparison{.iteration_noun = "iteration", .imitates_code = imitates_code};
  for (const Timed& timed : rows) comparison.rows.push_back(timed.row());
  comparison.relate_rows();
  return comparison;
}

std::string_view advice_on(const std::vector<Timed>& rows, bool imitates_code = false) {
  return name(comparison_of(rows, imitates_code).recommended()->choice.mode);
}

std::string words_on(const std::vector<Timed>& rows, bool imitates_code = false) {
  return verdict_text(Poisson(input_with()), comparison_of(rows, imitates_code));
}

// Two rounds in which a row was lucky, and so is not surely slower.
const std::vector<double> lucky{1, 0.5, 1, 1, 0.5, 1, 1};

TEST(Comparison, RowsAreSortedAndPlacedByTheirRatiosWithinARound) {
  const Comparison comparison = comparison_of({{Mode::rma, 1.5},
                                               {Mode::nonblocking, 1.25},
                                               {Mode::overlap, 1.01},
                                               {Mode::sendrecv, 1},
                                               {Mode::blocking, 0.5}});
  std::vector<int> places;
  for (int n = 0; n < 5; ++n) places.push_back(comparison.rows[n].measured->place);
  EXPECT_EQ(places, (std::vector{1, 2, 2, 4, 5}));
  EXPECT_EQ(comparison.recommended()->choice.mode, Mode::sendrecv) << "blocking is not safe";
  EXPECT_DOUBLE_EQ(comparison.rows[4].measured->ratio_to_best.median, 1.5);
  EXPECT_DOUBLE_EQ(*comparison.rows[4].measured->ratio, 1.2);
}

TEST(Comparison, ATieKeepsTheInputsOwnChoice) {
  const std::vector<Timed> rows{{Mode::shared, 1}, {.seconds = 1.2, .changes = 0, .noise = lucky}};
  EXPECT_EQ(advice_on(rows), "nonblocking");
  EXPECT_THAT(words_on(rows), AllOf(HasSubstr("can stay"), HasSubstr("mode = \"nonblocking\""),
                                    HasSubstr("from it: shared."), Not(HasSubstr("Why"))));
  EXPECT_EQ(advice_on({{Mode::shared, 1}, {Mode::nonblocking, 1.2, 0}}), "shared");
}

TEST(Comparison, ATieDoesNotKeepAChoiceThatIsUnsafeOrWrong) {
  const std::vector<Timed> unsafe{{Mode::blocking, 0.9, 0}, {Mode::sendrecv, 1}};
  EXPECT_EQ(advice_on(unsafe), "sendrecv");
  EXPECT_THAT(words_on(unsafe), HasSubstr("can deadlock"));
  const std::vector<Timed> wrong{
      {.mode = Mode::rma, .changes = 0, .checksum = 77}, {Mode::sendrecv, 1}, {Mode::shared, 2}};
  EXPECT_EQ(advice_on(wrong), "sendrecv");
  EXPECT_THAT(words_on(wrong), HasSubstr("wrong bits"));
}

TEST(Comparison, OfTheRowsThatTieTheOneThatChangesLeastIsRecommended) {
  const Timed own{Mode::nonblocking, 2, 0};
  const Timed fastest{Mode::shared, 1, 2, 8};
  EXPECT_EQ(advice_on({own, fastest, {Mode::nonblocking, 1.01, 1, 8}}), "nonblocking");
  EXPECT_EQ(advice_on({fastest, {Mode::nonblocking, 1.01, 1, 8}}), "nonblocking");
  EXPECT_EQ(advice_on({own, fastest, {.seconds = 1.5, .halo = 8, .noise = lucky}}), "shared")
      << "a row that is merely noisy is no substitute";
  EXPECT_EQ(advice_on({{Mode::nonblocking, 1.03, 0}, fastest, {Mode::nonblocking, 1.015, 1, 8}}),
            "shared")
      << "a change must surely gain";
}

TEST(Comparison, ForImitatedCodeTheBareExchangeDecidesBetweenStepsThatTie) {
  const Timed own{.changes = 0, .bare_exchange = 0.02};
  const auto shared = [](double seconds, double bare_exchange, int halo = 1) {
    return Timed{Mode::shared, seconds, 1, halo, bare_exchange};
  };
  EXPECT_EQ(advice_on({own, shared(1.01, 0.01)}, true), "shared");
  EXPECT_THAT(words_on({own, shared(1.01, 0.01)}, true),
              AllOf(HasSubstr("bare exchange is 2.00 times"), HasSubstr("No other safe row")));
  EXPECT_EQ(advice_on({own, shared(1.01, 0.01)}, false), "nonblocking");
  EXPECT_EQ(advice_on({own, shared(1.2, 0.01)}, true), "nonblocking");
  EXPECT_EQ(advice_on({own, shared(1, 0.0195)}, true), "nonblocking");
  EXPECT_EQ(advice_on({own, shared(1, 0.01, 2)}, true), "nonblocking");
}

TEST(Comparison, WhyIsOnlyAboutTheOwnChoiceOrTheOtherOfTwo) {
  const Timed fast{Mode::shared, 1};
  const Timed slowest{Mode::rma, 9};
  EXPECT_THAT(words_on({fast, {Mode::nonblocking, 2, 0}, slowest}),
              HasSubstr("nonblocking 1x2 halo 1 spends"));
  EXPECT_THAT(words_on({fast, slowest}), HasSubstr("rma 1x2 halo 1 spends"));
  EXPECT_THAT(words_on({fast, {Mode::nonblocking, 1, 0}, slowest}), Not(HasSubstr("Why")));
  EXPECT_THAT(words_on({fast, {Mode::sendrecv, 2}, slowest}), Not(HasSubstr("Why")));
}

TEST(Comparison, NoiseIsNotExplained) {
  const ComparedRow faster = Timed{}.row();
  EXPECT_FALSE(main_loss(Timed{.seconds = 1.5, .noise = lucky}.row(), faster));
  EXPECT_FALSE(main_loss(Timed{.noise = {3, 3, 3}}.row(), faster));
  ComparedRow erratic = Timed{.seconds = 2}.row();
  Shares& first_round = erratic.measured->samples.front().seconds;
  std::swap(first_round.compute, first_round.wait);
  EXPECT_FALSE(main_loss(erratic, faster)) << "it surely loses, but not always in one activity";
}

TEST(Comparison, ALossIsOfTheRoundsThatBothRowsRan) {
  const ComparedRow slower = Timed{.seconds = 2, .noise = std::vector(6, 1.0)}.row();
  const ComparedRow faster = Timed{.noise = std::vector(15, 1.0)}.row();
  EXPECT_DOUBLE_EQ(main_loss(slower, faster).value().seconds,
                   slower.measured->per_iteration.median / 2);
}

TEST(Comparison, ALossIsBlamedOnWhatGrewMost) {
  const Timed faster{.halo = 4, .shares = {.pack = 0.1, .wait = 0.1, .compute = 0.8}};
  const auto cause_with = [&](const Shares& shares, int halo = 4, double imbalance = 1) {
    const Timed slower{.seconds = 2, .halo = halo, .shares = shares, .imbalance = imbalance};
    return main_loss(slower.row(), faster.row()).value().cause;
  };
  EXPECT_THAT(cause_with({.pack = 0.5, .wait = 0.1, .compute = 0.4}), HasSubstr("packing"));
  EXPECT_THAT(cause_with({.wait = 0.6, .compute = 0.4}), HasSubstr("for messages"));
  EXPECT_THAT(cause_with({.wait = 0.6, .compute = 0.4}, 4, 1.9), HasSubstr("for a rank"));
  EXPECT_THAT(cause_with({.compute = 1}, 32), HasSubstr("wider halo"));
  EXPECT_THAT(cause_with({.compute = 1}, 1), HasSubstr("narrower halo"));
}

TEST(Comparison, TheRowWhoseBitsDifferIsNamedAndNotRecommended) {
  const Comparison comparison = comparison_of(
      {{.mode = Mode::neighbor, .checksum = 77}, {Mode::nonblocking, 2}, {Mode::rma, 3}});
  EXPECT_FALSE(comparison.bits_agree());
  EXPECT_FALSE(comparison.rows[0].measured->same_bits);
  EXPECT_EQ(comparison.recommended(), &comparison.rows[1]);
}

TEST(Comparison, OfTwoRowsThatDifferNeitherIsCalledRight) {
  const Comparison comparison =
      comparison_of({{.checksum = 77}, {.mode = Mode::rma, .checksum = 5}});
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
