#include "halolab/mesh/nodes.hpp"

#include <gtest/gtest.h>

#include <set>

#include "halolab/exchange/traffic.hpp"
#include "support/random.hpp"

namespace halolab {
namespace {

std::int64_t cells_off_node(const Decomposition& tiles, const Nodes& nodes) {
  return count_traffic({tiles}, nodes).off_node_bytes / std::int64_t{sizeof(double)};
}

Decomposition seated(Decomposition tiles, const Nodes& nodes) {
  tiles.rank_map = rank_map_by_nodes(tiles, nodes);
  return tiles;
}

TEST(Nodes, SixteenRanksGetASquareOfTiles) {
  const Decomposition tiles{Partition::even(160, 16, false), Partition::even(160, 16, false)};
  const Nodes nodes = Nodes::filled(256, 16);
  EXPECT_EQ(cells_off_node(tiles, nodes), 2 * 15 * 160);
  EXPECT_EQ(cells_off_node(seated(tiles, nodes), nodes), 2 * (3 + 3) * 160);
}

TEST(Nodes, RanksDealtInTurnAreBroughtTogether) {
  const Decomposition tiles{Partition::even(60, 6, false), Partition::even(10, 1, false)};
  const Nodes nodes{{0, 1, 0, 1, 0, 1}};
  EXPECT_EQ(cells_off_node(seated(tiles, nodes), nodes), 2 * 10);
}

TEST(Nodes, EveryRankIsSeatedOnceAndNeverWorseThanInRows) {
  testing::Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const int ranks = random.between(1, 60);
    Decomposition tiles = random.decomposition(90, 70, ranks, random.coin(), random.coin());
    tiles.rank_map = {};
    const Nodes nodes = Nodes::filled(ranks, random.between(1, 20));
    const Decomposition compact = seated(tiles, nodes);
    std::set<int> owners;
    for (int place = 0; place < ranks; ++place) owners.insert(compact.rank_map.rank_at(place));
    EXPECT_EQ(std::ssize(owners), ranks);
    EXPECT_LE(cells_off_node(compact, nodes), cells_off_node(tiles, nodes));
  }
}

}  // namespace
}  // namespace halolab
