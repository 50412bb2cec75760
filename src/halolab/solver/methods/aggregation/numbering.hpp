#pragma once

#include <vector>

#include "halolab/exchange/list_exchanger.hpp"
#include "halolab/solver/methods/aggregation/graph.hpp"

namespace halolab::aggregation {

// Where a rank keeps each unknown's value in a level's vectors:
//
//   first unknowns | further unknowns | padding | unknowns that are made here for other ranks
//
// The first two parts hold the ghosts too. With the padding they fill rows of a fixed length, over
// which sums run as they do over a field.
struct Numbering {
  static constexpr int row_length = 256;

  // The longest lists of unknowns along the edges of a tile whose cells have so many.
  static Lists edge_lengths(const Box& tile, const CellTable<int>& counts);
  // Collective.
  Numbering(const Box& tile, const CellTable<int>& counts, ListExchanger& exchanger);

  CellUnknowns unknowns_in(int i, int j) const {
    const int place = order.place_of(i, j);
    return {place, {first_further_unknown(place), first_further_unknown(place + 1)}};
  }
  // Cell by cell.
  std::vector<int> unknowns_in(const Box& cells) const;
  Box rows() const {
    return {{0, row_length}, {0, (first_further_unknown(order.places()) - 1) / row_length + 1}};
  }

  // Collective. Gives the ghosts their owners' values. An array may end after the first unknowns.
  template <class T>
  void share(ListExchanger& exchanger, const HostArray<T>& values) const {
    const auto has = [&](int n) { return n < static_cast<int>(values.size()); };
    ListExchanger::Values outgoing;
    for (const Side edge : edges) {
      for (const int n : edge_unknowns[edge]) outgoing[edge].push_back(has(n) ? values(n) : 0.0);
    }
    const ListExchanger::Values incoming = exchanger.exchanged(outgoing);
    for (const Side edge : edges) {
      for (std::size_t along = 0; along < ghost_unknowns[edge].size(); ++along) {
        const int n = ghost_unknowns[edge][along];
        if (has(n)) values(n) = static_cast<T>(incoming[edge][along]);
      }
    }
  }

  CellOrder order;
  HostArray<int> first_further_unknown;
  // Both are empty where there is no neighbour.
  PerEdge<std::vector<int>> edge_unknowns;
  PerEdge<std::vector<int>> ghost_unknowns;
};

}  // namespace halolab::aggregation
