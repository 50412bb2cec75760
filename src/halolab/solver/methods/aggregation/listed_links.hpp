#pragma once

#include <array>

#include "halolab/solver/methods/aggregation/host_graph.hpp"
#include "halolab/solver/methods/aggregation/segmented_sum.hpp"

namespace halolab::aggregation {

// The listed links of a level, on the device.
class ListedLinks {
 public:
  explicit ListedLinks(const HostGraph& graph);

  bool empty() const { return links_.size() == 0; }
  bool any_at(const Range& places) const {
    return !empty() && first_link_(places.begin) < first_link_(places.end);
  }

  // Sets what flows in through them, for the unknowns that have any in some cells of one colour. It
  // must have been zero. On a GPU those cells must be all of the tile's.
  void store_inflow(const Range& places, Colour colour, const double* u, double* inflow) const;

 private:
  DeviceArray<LinkPair> links_;
  HostArray<int> first_link_;
  std::array<SegmentedSum, 2> sums_;  // by colour, and only on a GPU
};

}  // namespace halolab::aggregation
