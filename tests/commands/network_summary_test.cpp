#include <gmock/gmock.h>

#include "bench/network.hpp"

namespace halolab::bench {
namespace {

MeasuredLink on_node_link(int rank) {
  return {{rank, rank + 1}, {"a", "a"}, true, 8192, {3e-7, 9e9}};
}
MeasuredLink off_node_link(const std::string& to, MessageCost cost, std::int64_t eager = 65'536) {
  return {{7, 8}, {"a", to}, false, eager, cost};
}

TEST(NetworkSummary, KeepsNodesApartAndGivesPlanTheWorseOfEachFigure) {
  Findings findings;
  summarise_links({on_node_link(0), on_node_link(1), off_node_link("b", {2e-6, 12e9})}, findings);
  EXPECT_EQ(findings.keys["links"][0]["where"], "on-node");
  EXPECT_EQ(findings.keys["links"][1]["eager_limit"], 65'536);
  EXPECT_EQ(findings.keys["eager_limit"], 8192);
  EXPECT_EQ(findings.keys["latency"], 2e-6);
  EXPECT_EQ(findings.keys["bandwidth"], 9e9);
  EXPECT_TRUE(findings.keys["slow_links"].empty());
}

TEST(NetworkSummary, NamesTheHostsOfLinksSlowInLatencyOrInBandwidth) {
  Findings findings;
  summarise_links({on_node_link(0), off_node_link("b", {2e-6, 12e9}),
                   off_node_link("late", {9e-6, 12e9}), off_node_link("c", {2.5e-6, 11e9}),
                   off_node_link("narrow", {2e-6, 1e9}), off_node_link("d", {2e-6, 12e9})},
                  findings);
  const Json& slow = findings.keys["slow_links"];
  ASSERT_EQ(slow.size(), 2U);
  EXPECT_EQ(slow[0]["hosts"][1], "late");
  EXPECT_DOUBLE_EQ(slow[1]["ratio"].get<double>(), 12.0);
  EXPECT_THAT(findings.remarks, ::testing::Contains(::testing::HasSubstr("rank 8 on narrow")));
}

TEST(NetworkSummary, MarksNoiseAndAPoorFitAndSaysWhatWasNotMeasured) {
  MeasuredLink link = off_node_link("b", {2e-6, 12e9, 7.0});
  link.noisy = true;
  Findings findings;
  summarise_links({link}, findings);
  EXPECT_THAT(findings.remarks,
              ::testing::ElementsAre(::testing::HasSubstr("on-node: not measured"),
                                     ::testing::HasSubstr("~12 GB/s (poor fit: 7.0 times off)"),
                                     ::testing::HasSubstr("none to compare")));
  EXPECT_EQ(findings.keys["poor_fit"], true);
  EXPECT_EQ(findings.keys["links"][0]["noisy"], true);
}

TEST(MessageCost, IsFlaggedWhenItMissesOneOfItsOwnPoints) {
  const std::vector<double> bytes{1e2, 1e3, 1e4, 1e5, 1e6};
  std::vector<double> seconds{1.1e-6, 2e-6, 11e-6, 101e-6, 1001e-6};
  EXPECT_NEAR(fit_message_cost(bytes, seconds).misfit, 1.0, 1e-9);
  EXPECT_FALSE(fit_message_cost(bytes, seconds).fits_poorly());

  seconds.back() = 66e-3;
  EXPECT_NEAR(fit_message_cost(bytes, seconds).misfit, 66, 2);
  EXPECT_TRUE(fit_message_cost(bytes, seconds).fits_poorly());
}

TEST(MessageCost, StaysPositiveWhenNoiseTiltsTheLine) {
  const MessageCost cost = fit_message_cost({8, 800}, {2e-6, 1e-6});
  EXPECT_EQ(cost.latency, 2e-6);
  EXPECT_DOUBLE_EQ(cost.bandwidth, 8e8);
}

}  // namespace
}  // namespace halolab::bench
