// Which exchangers find a communicator that an earlier set-up made.
#include "halolab/exchange/kept_communicators.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

#include "exchange/support/marked_field.hpp"
#include "handles/ledger.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using testing::world;

// A line of all ranks, with so many cells each, merged into two tiles.
Decomposition two_tiles(int cells, bool periodic = false) {
  const Partition line = Partition::even(cells * world().size(), world().size(), periodic);
  return {line.merged(line.cells() / 2), Partition::even(4, 1, false)};
}

class Kept : public ::testing::TestWithParam<Mode> {
 protected:
  void SetUp() override {
    if (world().size() < 4) GTEST_SKIP() << "some ranks must be left without a tile";
    if (!on_host && GetParam() == Mode::shared) GTEST_SKIP() << "it sends plain messages on a GPU";
  }

  // Whether any rank makes a communicator for an exchange, whose ghosts must be right either way.
  static bool set_up_makes_one(KeptCommunicators& kept, const Decomposition& tiles) {
    const int before = testing::handles_created().communicators;
    const KeptCommunicators::Scope scope(kept);
    FieldExchanger exchanger(world(), tiles, 1, Ghosts::without_corners, {GetParam()});
    if (tiles.index(world().rank())) {
      const testing::MarkedField marked(tiles, 1);
      exchanger.exchange(marked.field());
      EXPECT_TRUE(marked.is_exchanged(Ghosts::without_corners));
    }
    return world().any(testing::handles_created().communicators > before);
  }

  KeptCommunicators kept_;
};

TEST_P(Kept, ServeOtherWidthsButNoOtherLinks) {
  Decomposition on_other_ranks = two_tiles(4);
  std::vector<int> reversed;
  for (int rank = world().size() - 1; rank >= 0; --rank) reversed.push_back(rank);
  on_other_ranks.rank_map = RankMap(reversed);

  EXPECT_TRUE(set_up_makes_one(kept_, two_tiles(4)));
  EXPECT_FALSE(set_up_makes_one(kept_, two_tiles(6)));
  EXPECT_TRUE(set_up_makes_one(kept_, on_other_ranks));
  EXPECT_TRUE(set_up_makes_one(kept_, two_tiles(4, /*periodic=*/true)));
  EXPECT_FALSE(set_up_makes_one(kept_, two_tiles(4)));
  EXPECT_FALSE(set_up_makes_one(kept_, on_other_ranks));
  KeptCommunicators of_another_solver;
  EXPECT_TRUE(set_up_makes_one(of_another_solver, two_tiles(4)));
}

TEST_P(Kept, GoAfterEightSetUpsWithoutUse) {
  const testing::HandleCounts before = testing::handles_alive();
  set_up_makes_one(kept_, two_tiles(4));
  for (int idle = 0; idle < 8; ++idle) {
    EXPECT_TRUE(world().any(testing::handles_alive() != before)) << idle;
    const KeptCommunicators::Scope scope(kept_);
  }
  EXPECT_EQ(testing::handles_alive(), before);
}

TEST_P(Kept, GoWhenASetUpFails) {
  const testing::HandleCounts before = testing::handles_alive();
  set_up_makes_one(kept_, two_tiles(4));
  const auto fail = [&] {
    const KeptCommunicators::Scope scope(kept_);
    throw std::runtime_error("failed");
  };
  EXPECT_THROW(fail(), std::runtime_error);
  EXPECT_EQ(testing::handles_alive(), before);
  EXPECT_TRUE(set_up_makes_one(kept_, two_tiles(4)));
}

INSTANTIATE_TEST_SUITE_P(Collective, Kept,
                         ::testing::Values(Mode::neighbor, Mode::rma, Mode::shared));

}  // namespace
}  // namespace halolab
