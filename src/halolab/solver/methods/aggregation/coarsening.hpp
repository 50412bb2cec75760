#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "halolab/solver/level/level.hpp"
#include "halolab/solver/methods/aggregation/host_graph.hpp"

namespace halolab::aggregation {

// A level as the making of the next one sees it, on the host. The functions are called in their
// order, and those that take a block from several threads.
class Children {
 public:
  explicit Children(const TimedLevel& level) : level_(level) {}
  virtual ~Children() = default;

  const TimedLevel& level() const { return level_; }

  // Groups the unknowns of a block that touches the tile, as Matching::merge() does.
  virtual void match(int block_i, int block_j, Matching& matching,
                     std::vector<double>& diagonals) = 0;
  // Collective. Tells the neighbours which aggregates the unknowns along the edges have joined.
  virtual void share_aggregates() = 0;
  // For a block that begins in the tile.
  virtual void add_up(int block_i, int block_j, Aggregates& aggregates) const = 0;
  // The number of each unknown's parent, given the unknowns of each block that touches the tile.
  virtual HostArray<int> parents(const CellTable<CellUnknowns>& of_block) = 0;

 private:
  const TimedLevel& level_;
};

// Collective. The finest level, whose unknowns are its cells. Its tiles can part a block. Every
// rank that touches such a block groups it in the same way, and the one where it begins adds it up.
std::unique_ptr<Children> cells_as_children(const Level& level);

// An aggregation level, whose tiles never part a block. Both arguments must outlive the result.
std::unique_ptr<Children> graph_as_children(const TimedLevel& level, const HostGraph& graph);

// Collective. The level below `children`, or nothing if none of them needs a parent. Groups merge
// across links of `least_strength` or more. Every decision is made within one block, from values
// that are the same on any decomposition, and so is the result.
std::optional<HostGraph> coarsen(Children& children, double least_strength,
                                 const ExchangeOptions& options);

}  // namespace halolab::aggregation
