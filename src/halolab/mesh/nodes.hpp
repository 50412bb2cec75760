#pragma once

#include <vector>

#include "halolab/mesh/decomposition.hpp"

namespace halolab {

// The node of each rank, numbered from 0 in the order of their first ranks. Empty means one node.
struct Nodes {
  std::vector<int> of_rank;

  // The first ranks fill the first node, and so on.
  static Nodes filled(int ranks, int ranks_a_node);

  int count() const;
  int of(int rank) const { return of_rank.empty() ? 0 : of_rank[rank]; }
  bool together(int rank, int other) const { return of(rank) == of(other); }
};

// Gives each node a compact block of the tiles, so that few cells pass between nodes. Dropped
// tiles stay so.
RankMap rank_map_by_nodes(const Decomposition& tiles, const Nodes& nodes);

}  // namespace halolab
