#include "halolab/mesh/active_cells.hpp"

#include <gtest/gtest.h>

#include "support/random.hpp"

namespace halolab {
namespace {

TEST(ActiveCells, AreCountedInEachTileAsCellByCell) {
  testing::Random random(3);
  for (int n = 0; n < 200; ++n) {
    const Decomposition tiles = random.decomposition(12, 9, random.between(1, 9), false, false);
    std::vector<CellRun> runs;
    std::vector<std::int64_t> expected(tiles.ranks());
    for (int j = 0; j < 9; ++j) {
      const int widest_gap = n % 10 == 0 ? 0 : 5;
      for (int i = random.between(0, widest_gap); i < 12; i += random.between(0, widest_gap)) {
        runs.push_back({j, {i, random.between(i + 1, 12)}});
        for (; i < runs.back().x.end; ++i)
          ++expected[tiles.rank_map.place_of(tiles.owner_of_cell(i, j))];
      }
    }
    const ActiveCells active(tiles.box(), runs);
    EXPECT_EQ(active.count_by_tile(tiles.x, tiles.y), expected);
    EXPECT_EQ(active.most_in_a_tile(tiles.x, tiles.y),
              *std::max_element(expected.begin(), expected.end()));
  }
}

}  // namespace
}  // namespace halolab
