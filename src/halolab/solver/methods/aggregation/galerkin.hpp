#pragma once

#include "halolab/solver/methods/aggregation/aggregates.hpp"
#include "halolab/solver/methods/aggregation/grouping.hpp"

namespace halolab::aggregation {

// Adds up the children of each aggregate, in blocks that begin in the level's tile. The grouping
// must have the memberships of the ghosts too.
class GalerkinSums {
 public:
  GalerkinSums(const HostGraph& level, const Grouping& grouping)
      : level_(level),
        grouping_(grouping),
        grid_(level.tiles.box()),
        all_blocks_(blocks_touching(grid_)) {}

  void add_up(int block_i, int block_j, Aggregates& aggregates) const;

  // The same for the regular blocks in a part of a row, straight into the grid of the next level.
  // A block is regular if it and the cells around it have all joined first aggregates. The others
  // get values of no meaning, and a mark in `is_left`.
  void add_up_regular(const Box& row, Colour colour, const HostGraph& next, int* is_left) const;

 private:
  void add_children(int block_i, int block_j, Offset from, Aggregates& aggregates) const;

  const HostGraph& level_;
  const Grouping& grouping_;
  Box grid_;
  Box all_blocks_;
};

}  // namespace halolab::aggregation
