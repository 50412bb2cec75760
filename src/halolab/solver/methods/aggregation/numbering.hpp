#pragma once

#include <vector>

#include "halolab/solver/methods/aggregation/blocks.hpp"
#include "halolab/solver/methods/aggregation/graph.hpp"

namespace halolab::aggregation {

// The numbers of the unknowns in some cells: the first ones by their places, and then the further
// ones.
class Numbering {
 public:
  // With one unknown in each cell.
  explicit Numbering(const CellOrder& order) : order_(order) {}
  // `further` has the count of further unknowns at each place, and a zero.
  Numbering(const CellOrder& order, HostArray<int> further);

  // Such counts, from those of all unknowns in the cells of the order's tile.
  static HostArray<int> further_counts(const CellOrder& order, const CellTable<int>& counts);

  const CellOrder& order() const { return order_; }
  int size() const { return further_at({0, order_.places()}).end; }
  Range further_at(const Range& places) const {
    if (first_further_.size() == 0) return {order_.places(), order_.places()};
    return {first_further_(places.begin), first_further_(places.end)};
  }
  CellUnknowns unknowns_at(int place) const { return {place, further_at({place, place + 1})}; }
  CellUnknowns unknowns_in(int i, int j) const { return unknowns_at(order_.place_of(i, j)); }
  // Cell by cell.
  std::vector<int> unknowns_in(const Box& cells) const;

 private:
  CellOrder order_;
  HostArray<int> first_further_;
};

}  // namespace halolab::aggregation
