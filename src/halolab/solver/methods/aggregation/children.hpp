#pragma once

#include <vector>

#include "halolab/solver/level/timed_level.hpp"
#include "halolab/solver/methods/aggregation/aggregates.hpp"
#include "halolab/solver/methods/aggregation/graph.hpp"

namespace halolab::aggregation {

// A level as the making of the next one sees it, on the host. The functions are called in their
// order, and those that take a block from several threads.
class Children {
 public:
  Children() = default;
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  virtual ~Children() = default;

  virtual const TimedLevel& level() const = 0;

  // Groups the unknowns of a block that touches the tile, as Matching::merge() does.
  virtual void match(int block_i, int block_j, Matching& matching,
                     std::vector<double>& diagonals) = 0;
  // Collective. Tells the neighbours which aggregates the unknowns along the edges have joined.
  virtual void share_aggregates() = 0;
  // For a block that begins in the tile.
  virtual void add_up(int block_i, int block_j, Aggregates& aggregates) const = 0;
  // The number of each unknown's parent, given the unknowns of each block that touches the tile.
  virtual HostArray<int> parents(const CellTable<CellUnknowns>& of_block) = 0;
};

}  // namespace halolab::aggregation
