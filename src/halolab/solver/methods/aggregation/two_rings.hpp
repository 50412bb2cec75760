#pragma once

#include "halolab/exchange/list_exchanger.hpp"
#include "halolab/solver/methods/aggregation/blocks.hpp"
#include "halolab/solver/operator/split_stencils.hpp"

// The rank that adds up a parted block of the finest level must know the cells around all of it,
// which takes two rings of ghosts.
namespace halolab::aggregation {

inline Lists lists_for_two_rings(const Box& tile) {
  return {tile.y.grown(SplitStencils::rings).size(), tile.x.grown(SplitStencils::rings).size()};
}

// One ring at a time, since a neighbour may be one cell wide. Rows go last, and carry the corners.
template <class T>
void fill_two_rings(ListExchanger& exchanger, const CellOrder& order, const HostArray<T>& values) {
  constexpr int rings = SplitStencils::rings;
  const auto moved_towards = [](Side edge, const Box& box, int cells) {
    const int x = cells * offset(edge).x;
    const int y = cells * offset(edge).y;
    return Box{{box.x.begin + x, box.x.end + x}, {box.y.begin + y, box.y.end + y}};
  };
  for (const Side lower : {Side::left, Side::bottom}) {
    const Box band = order.tile().grown(lower == Side::left ? Halo{0, rings} : Halo{rings, 0});
    for (int ring = 0; ring < rings; ++ring) {
      ListExchanger::Values outgoing;
      for (const Side edge : {lower, opposite(lower)}) {
        visit_cells(moved_towards(edge, rim(band, edge, 1), -ring),
                    [&](int i, int j) { outgoing[edge].push_back(values(order.place_of(i, j))); });
      }
      const ListExchanger::Values incoming = exchanger.exchanged(outgoing);
      for (const Side edge : {lower, opposite(lower)}) {
        if (!exchanger.has_neighbour(edge)) continue;
        auto value = incoming[edge].begin();
        visit_cells(moved_towards(edge, ghosts(band, edge, 1), ring),
                    [&](int i, int j) { values(order.place_of(i, j)) = static_cast<T>(*value++); });
      }
    }
  }
}

}  // namespace halolab::aggregation
