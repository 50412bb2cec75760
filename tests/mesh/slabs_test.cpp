#include "halolab/mesh/slabs.hpp"

#include <gtest/gtest.h>

#include <climits>
#include <set>
#include <tuple>

#include "support/random.hpp"

namespace halolab {
namespace {

TEST(LineBlocks, AreTheFewestThatCoverTheLinesAndAreNearlyEqual) {
  for (int lines = 1; lines <= 700; ++lines) {
    const LineBlocks blocks(lines);
    EXPECT_LT((blocks.count() - 1) * LineBlocks::most_lines, lines);
    int next = 0;
    for (int block = 0; block < blocks.count(); ++block) {
      const Range own = blocks.lines_of(block);
      EXPECT_EQ(own.begin, std::exchange(next, own.end));
      EXPECT_LE(own.size(), LineBlocks::most_lines);
      EXPECT_LT(std::abs(own.size() * blocks.count() - lines), blocks.count());
      EXPECT_EQ(blocks.touching(own), (Range{block, block + 1}));
      EXPECT_EQ(blocks.centred_in(own), (Range{block, block + 1}));
    }
    EXPECT_EQ(next, lines);
  }
}

TEST(LineBlocks, DoNotOverflow) {
  const LineBlocks blocks(INT_MAX);
  const Range all{0, blocks.count()};
  EXPECT_EQ(blocks.lines_of(all), (Range{0, INT_MAX}));
  EXPECT_EQ(blocks.touching({0, INT_MAX}), all);
  EXPECT_EQ(blocks.centred_in({0, INT_MAX}), all);
}

template <class Check>
void for_random_slabs(const Check& check) {
  testing::Random random(3);
  for (int trial = 0; trial < 150; ++trial) {
    const int ranks = random.between(1, 24);
    const Along along = random.one_of(both_directions);
    const int lines = random.between(1, random.coin() ? 100 : 1500);
    const Box grid = box_along(along, {0, random.between(ranks, 30)}, {0, lines});
    const Decomposition tiles = random.decomposition(grid.x.end, grid.y.end, ranks, false, false);
    SCOPED_TRACE(trial);
    check(tiles, Slabs(tiles, along));
  }
}

TEST(Slabs, GiveEveryBlockToOneRank) {
  for_random_slabs([](const Decomposition& tiles, const Slabs& slabs) {
    int blocks = 0;
    for (int rank = 0; rank < tiles.ranks(); ++rank) {
      const Range slab = slabs.slab_of(rank);
      for (int block = slab.begin; block < slab.end; ++block) EXPECT_EQ(slabs.rank_of(block), rank);
      EXPECT_TRUE(slab.empty() || (slab.begin >= 0 && slab.end <= slabs.blocks().count()));
      blocks += slab.size();
    }
    EXPECT_EQ(blocks, slabs.blocks().count());
  });
}

// A tile and a block share at most one piece. So the pieces cover the grid if their sizes add up.
TEST(Slabs, HaveThePiecesThatTheTilesHaveAndTheyCoverTheGrid) {
  for_random_slabs([](const Decomposition& tiles, const Slabs& slabs) {
    using Pieces = std::set<std::tuple<int, int, int>>;
    const auto collect = [&](auto pieces_of, int Slabs::Piece::*holder) {
      Pieces all;
      std::int64_t cells = 0;
      for (int rank = 0; rank < tiles.ranks(); ++rank) {
        int last_block = 0;
        for (const Slabs::Piece& piece : (slabs.*pieces_of)(rank)) {
          const Box block = slabs.cells_of({piece.block, piece.block + 1});
          EXPECT_EQ(piece.*holder, rank);
          EXPECT_EQ(piece.cells, block.within(tiles.tile(piece.tile_rank)));
          EXPECT_FALSE(piece.cells.empty());
          EXPECT_GE(piece.block, std::exchange(last_block, piece.block));
          EXPECT_TRUE(all.emplace(piece.block, piece.tile_rank, piece.slab_rank).second);
          cells += piece.cells.cells();
        }
      }
      EXPECT_EQ(cells, tiles.box().cells());
      return all;
    };
    EXPECT_EQ(collect(&Slabs::pieces_of_tile, &Slabs::Piece::tile_rank),
              collect(&Slabs::pieces_of_slab, &Slabs::Piece::slab_rank));
  });
}

// Tiles that lie end to end share their lines. Rounding to blocks adds less than one block to those
// lines, and less than one to each share.
TEST(Slabs, ExceedAFairShareByLessThanTwoBlocks) {
  for_random_slabs([](const Decomposition& tiles, const Slabs& slabs) {
    const int end_to_end = component(tiles, slabs.along()).tiles();
    for (int rank = 0; rank < tiles.ranks(); ++rank) {
      const Box tile = tiles.tile(rank);
      const int fair_share = component(tile, across(slabs.along())).size() / end_to_end;
      EXPECT_LT(slabs.blocks().lines_of(slabs.slab_of(rank)).size(),
                fair_share + 2 * LineBlocks::most_lines);
    }
  });
}

TEST(Slabs, AreTheTilesThemselvesWhereThoseHaveWholeBlocks) {
  testing::Random random(4);
  for (int trial = 0; trial < 200; ++trial) {
    const Along along = random.one_of(both_directions);
    const LineBlocks blocks(random.between(1, 1500));
    const int ranks = random.between(1, blocks.count());
    Decomposition tiles{.x = {}, .y = {}, .rank_map = random.rank_map(ranks)};
    component(tiles, along) = Partition::even(7, 1, false);
    component(tiles, across(along)) = Partition::of_widths(blocks.tile_widths(ranks), false);
    const Slabs slabs(tiles, along);
    for (int rank = 0; rank < ranks; ++rank) {
      EXPECT_EQ(slabs.cells_of(slabs.slab_of(rank)), tiles.tile(rank));
      EXPECT_LT(slabs.slab_of(rank).size() * ranks, blocks.count() + ranks);
      for (const Slabs::Piece& piece : slabs.pieces_of_tile(rank)) EXPECT_EQ(piece.slab_rank, rank);
    }
  }
}

}  // namespace
}  // namespace halolab
