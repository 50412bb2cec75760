#include "halolab/mesh/nodes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

namespace halolab {
namespace {

// Deals the ranks out along strips of tiles, a column at a time, to and fro. Consecutive ranks then
// form a block as high as a strip, whether or not their number divides anything.
std::vector<int> deal_in_strips(const std::vector<int>& ranks, const Decomposition& tiles,
                                int strip_rows) {
  const int px = tiles.x.tiles();
  const int py = tiles.y.tiles();
  std::vector<int> rank_at(static_cast<std::size_t>(px) * py);
  auto next = ranks.begin();
  for (int first_row = 0; first_row < py; first_row += strip_rows) {
    const bool leftward = first_row / strip_rows % 2 == 1;
    for (int step = 0; step < px; ++step) {
      const int column = leftward ? px - 1 - step : step;
      for (int row = first_row; row < std::min(first_row + strip_rows, py); ++row) {
        rank_at[px * row + column] = tiles.is_dropped({column, row}) ? no_rank : *next++;
      }
    }
  }
  return rank_at;
}

std::int64_t faces_between_nodes(const Decomposition& tiles, const std::vector<int>& rank_at,
                                 const Nodes& nodes) {
  const int px = tiles.x.tiles();
  std::int64_t faces = 0;
  for (int place = 0; place < std::ssize(rank_at); ++place) {
    if (rank_at[place] == no_rank) continue;
    const int column = place % px;
    const int row = place / px;
    const auto is_apart = [&](int other) {
      return rank_at[other] != no_rank && !nodes.together(rank_at[place], rank_at[other]);
    };
    if (is_apart(px * row + tiles.x.next(column, 1).value_or(column)))
      faces += tiles.y.range(row).size();
    if (is_apart(px * tiles.y.next(row, 1).value_or(row) + column))
      faces += tiles.x.range(column).size();
  }
  return faces;
}

// The heights that can give whole rectangles, and the one that gives the squarest blocks.
std::vector<int> strip_heights(const Decomposition& tiles, int ranks_a_node) {
  const int py = tiles.y.tiles();
  const double aspect = static_cast<double>(tiles.x.widest()) / tiles.y.widest();
  std::vector heights{
      std::clamp(static_cast<int>(std::lround(std::sqrt(ranks_a_node * aspect))), 1, py), py};
  for (int rows = 1; rows < std::min(py, ranks_a_node + 1); ++rows) {
    if (ranks_a_node % rows == 0) heights.push_back(rows);
  }
  return heights;
}

}  // namespace

Nodes Nodes::filled(int ranks, int ranks_a_node) {
  Nodes nodes{std::vector<int>(ranks)};
  for (int rank = 0; rank < ranks; ++rank) nodes.of_rank[rank] = rank / ranks_a_node;
  return nodes;
}

int Nodes::count() const {
  return of_rank.empty() ? 1 : 1 + *std::max_element(of_rank.begin(), of_rank.end());
}

RankMap rank_map_by_nodes(const Decomposition& tiles, const Nodes& nodes) {
  std::vector<int> best(tiles.ranks() + tiles.dropped_tiles());
  for (int place = 0; place < std::ssize(best); ++place)
    best[place] = tiles.rank_map.rank_at(place);
  std::int64_t fewest = faces_between_nodes(tiles, best, nodes);
  std::vector<int> node_by_node(tiles.ranks());
  std::iota(node_by_node.begin(), node_by_node.end(), 0);
  std::stable_sort(node_by_node.begin(), node_by_node.end(),
                   [&](int a, int b) { return nodes.of(a) < nodes.of(b); });
  const int ranks_a_node = (tiles.ranks() + nodes.count() - 1) / nodes.count();
  for (const int rows : strip_heights(tiles, ranks_a_node)) {
    std::vector<int> dealt = deal_in_strips(node_by_node, tiles, rows);
    const std::int64_t faces = faces_between_nodes(tiles, dealt, nodes);
    if (faces >= fewest) continue;
    fewest = faces;
    best = std::move(dealt);
  }
  return RankMap(std::move(best));
}

}  // namespace halolab
