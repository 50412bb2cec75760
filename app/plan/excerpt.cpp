#include "plan/excerpt.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace halolab::app {
namespace {

// It starts on an even tile, since a mode's steps may depend on parity.
Range tiles_around(const Partition& whole, int centre) {
  const int count = std::min(whole.tiles(), 32);
  const int first = std::clamp(centre - count / 2, 0, whole.tiles() - count);
  return {first - first % 2, first + count};
}

// Closing a part of a ring would make up cycles of waits.
Partition part_of(const Partition& whole, const Range& kept) {
  std::vector<int> widths;
  for (int tile = kept.begin; tile < kept.end; ++tile) widths.push_back(whole.range(tile).size());
  return Partition::of_widths(widths, whole.periodic() && kept.size() == whole.tiles());
}

}  // namespace

Excerpt::Excerpt(const Decomposition& whole, const Nodes& all_nodes, int centre_rank) {
  const TileIndex centre = whole.index(centre_rank).value();
  const Range columns = tiles_around(whole.x, centre.column);
  const Range rows = tiles_around(whole.y, centre.row);
  std::vector<int> rank_at;
  for (int row = rows.begin; row < rows.end; ++row) {
    for (int column = columns.begin; column < columns.end; ++column) {
      const int rank = whole.rank_of({column, row});
      rank_at.push_back(rank == no_rank ? no_rank : static_cast<int>(nodes.of_rank.size()));
      if (rank != no_rank) nodes.of_rank.push_back(all_nodes.of(rank));
    }
  }
  tiles = {part_of(whole.x, columns), part_of(whole.y, rows), RankMap(std::move(rank_at))};
}

}  // namespace halolab::app
