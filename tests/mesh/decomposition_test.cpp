#include "halolab/mesh/decomposition.hpp"

#include <gtest/gtest.h>

#include "halolab/error.hpp"
#include "halolab/mesh/tiling.hpp"
#include "support/random.hpp"

namespace halolab {
namespace {

TEST(Decomposition, EveryCellHasOneOwnerAndNeighboursAreMutual) {
  testing::Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const int ranks = random.between(1, 12);
    const int nx = random.between(ranks, 40);
    const int ny = random.between(1, 40);
    Decomposition tiles = random.decomposition(nx, ny, ranks, random.coin(), random.coin());
    if (random.coin()) tiles = {tiles.x.halved().merged(3), tiles.y.merged(5), tiles.rank_map};

    std::int64_t cells = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const Box tile = tiles.tile(rank);
      cells += tile.cells();
      if (tile.empty()) continue;
      EXPECT_EQ(tiles.owner_of_cell(tile.x.begin, tile.y.end - 1), rank);
      for (const Side side : edges) {
        if (const auto peer = tiles.neighbour(rank, side)) {
          EXPECT_EQ(tiles.neighbour(*peer, opposite(side)), rank);
        }
      }
    }
    EXPECT_EQ(cells, tiles.box().cells());
  }
}

TEST(Decomposition, RanksRunAlongRows) {
  const Decomposition tiles{Partition::even(10, 3, false), Partition::of_widths({1, 6}, true)};
  EXPECT_EQ(tiles.tile(4), (Box{{4, 7}, {1, 7}}));
  EXPECT_EQ(tiles.neighbour(4, Side::top_right), 2);
  EXPECT_EQ(tiles.neighbour(3, Side::left), std::nullopt);
  EXPECT_EQ(ghosts(tiles.tile(4), Side::top_right, 2), (Box{{7, 9}, {7, 9}}));
  EXPECT_EQ(rim(tiles.tile(4), Side::left, 2), (Box{{4, 6}, {1, 7}}));
}

TEST(Decomposition, RefusesEmptyTiles) {
  EXPECT_THROW(Partition::even(3, 4, false), Error);
  EXPECT_THROW(Partition::of_widths({2, 0}, false), Error);
}

TEST(Partition, CountsTheSidesOfTheTileWithTheMostNeighbours) {
  for (const bool periodic : {false, true}) {
    for (int tiles = 1; tiles <= 4; ++tiles) {
      const Partition cut = Partition::even(8, tiles, periodic);
      int most = 0;
      for (int tile = 0; tile < tiles; ++tile)
        most = std::max(most, (cut.next(tile, -1) ? 1 : 0) + (cut.next(tile, 1) ? 1 : 0));
      EXPECT_EQ(cut.sides_with_neighbours(), most);
      EXPECT_EQ(cut.wraps(), cut.next(0, 1) == 0);
    }
  }
}

TEST(Tilings, LeastTrafficComesFirst) {
  EXPECT_EQ(tilings(100, 100, 4, false, false).front().px, 2);
  EXPECT_EQ(tilings(1000, 10, 4, false, false).front().px, 4);
  EXPECT_EQ(tilings(100, 100, 2, false, false).front().px, 1);
  EXPECT_TRUE(tilings(2, 2, 3, false, false).empty());
}

TEST(Tilings, TheNearestRankCountsAreThoseThatTryingEachFinds) {
  for (const auto& [nx, ny] : {std::pair{1, 1}, {1, 9}, {12, 8}, {7, 30}}) {
    for (int ranks = 1; ranks <= nx * ny + 40; ++ranks) {
      std::vector<std::int64_t> expected;
      for (const int step : {-1, 1}) {
        for (int count = ranks + step; count > 0 && (step < 0 || count <= nx * ny); count += step) {
          if (tilings(nx, ny, count, false, false).empty()) continue;
          expected.push_back(count);
          break;
        }
      }
      EXPECT_EQ(nearest_rank_counts(nx, ny, ranks), expected) << ranks << " on " << nx << "x" << ny;
    }
  }
}

}  // namespace
}  // namespace halolab
