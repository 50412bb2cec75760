#include "halolab/input/config.hpp"

#include <gmock/gmock.h>

#include "input/support.hpp"

namespace halolab::testing {
namespace {

TileCounts tiles_for(int ranks, const Overrides& overrides) {
  const Decomposition decomposition = decompose(parsed("", overrides), ranks);
  return {decomposition.x.tiles(), decomposition.y.tiles()};
}

TEST(Layout, FillsInWhatTheInputLeavesOpen) {
  EXPECT_EQ(tiles_for(6, {}), (TileCounts{3, 2}));
  EXPECT_EQ(tiles_for(6, {"decomposition.tiles=rows"}), (TileCounts{1, 6}));
  EXPECT_EQ(tiles_for(6, {"decomposition.tiles=columns"}), (TileCounts{6, 1}));
  EXPECT_EQ(tiles_for(6, {"decomposition.tiles=[2, 3]"}), (TileCounts{2, 3}));
  EXPECT_EQ(decompose(parsed("", {"decomposition.x_cells=[1, 11]"}), 4).tile(3),
            (Box{{1, 12}, {4, 8}}));
}

TEST(Layout, SaysWhichTilesWouldFit) {
  EXPECT_EQ(refusal([] { tiles_for(4, {"decomposition.tiles=3x2"}); }),
            "--set: decomposition.tiles: 3x2 tiles do not fit 4 rank(s) on 12x8 cells; these "
            "would: 2x2, 4x1, 1x4");
  EXPECT_THAT(refusal([] { tiles_for(9, {"decomposition.tiles=rows"}); }),
              ::testing::EndsWith("these would: 3x3, 9x1"));
  EXPECT_THAT(refusal([] { tiles_for(13, {}); }), ::testing::EndsWith("use 12 or 14"));
  EXPECT_THAT(refusal([] { tiles_for(1000, {}); }), ::testing::EndsWith("use 96"));
}

TEST(Layout, ClampsTheHaloAndKeepsItNarrowInUnsafeModes) {
  const Config wide = parsed("", {"decomposition.halo=32"});
  EXPECT_EQ(chosen_halo(wide, decompose(wide, 6)), 4);
  EXPECT_EQ(chosen_halo(parsed("", {"exchange.mode=blocking"}), decompose(wide, 1)), 1);
  EXPECT_GT(chosen_halo(parsed("", {"solver.method=jacobi"}), decompose(wide, 1)), 1);
}

TEST(Layout, ScattersOnlySmallGridsUnlessTold) {
  EXPECT_TRUE(scatters(parsed("", {"grid.cells=[2048, 2048]"})));
  EXPECT_FALSE(scatters(parsed("", {"grid.cells=[2048, 2049]"})));
  EXPECT_FALSE(scatters(parsed("", {"decomposition.distribute=local"})));
}

}  // namespace
}  // namespace halolab::testing
