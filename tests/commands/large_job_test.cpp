// What keeps `check-mpi` and `bench` usable on very many ranks, with its limits lowered to a few.

#include <gmock/gmock.h>

#include "bench/bench.hpp"
#include "check/check.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using testing::world;

TEST(LargeJob, IsCheckedOnItsSquarestTilingOnRowsAndOnColumns) {
  std::vector<int> columns;
  for (const Decomposition& tiles : check::arrangements(10'000, 5, 3)) {
    columns.push_back(tiles.x.tiles());
  }
  EXPECT_THAT(columns, ::testing::ElementsAre(100, 1, 10'000));
  EXPECT_EQ(check::arrangements(64, 5, 3).size(), 7);
}

TEST(LargeJob, ScattersLargeTilesAmongSomeOfItsRanks) {
  if (world().size() < 2) GTEST_SKIP() << "a rank must be left out";
  const int some = (world().size() + 1) / 2;
  for (const check::Suite& suite : check::scatter_suites(world(), some)) {
    const check::Case& large = suite.cases.back();
    EXPECT_THAT(large.sizes, ::testing::HasSubstr(fmt::format("on {}x1 ranks", some)));
    EXPECT_EQ(large.run(), std::nullopt) << suite.name;
  }
}

TEST(LargeJob, GathersOnlyAsManyValuesAsFit) {
  bench::Options options{.samples = 1, .quick = true, .cells = {}};
  options.most_gathered_bytes = std::size_t{32} * 30 * world().size();
  const bench::Table table = bench::reduce(world(), options).tables.at(0);
  for (const bench::Series& series : table.series) {
    const bool gathers = series.labels.at("method") == "allgather";
    EXPECT_EQ(series.points.back().x, gathers ? 30 : 1000);
    EXPECT_EQ(series.remark.empty(), !gathers);
  }
}

}  // namespace
}  // namespace halolab
