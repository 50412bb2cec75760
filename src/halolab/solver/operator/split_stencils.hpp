#pragma once

#include "halolab/field/array.hpp"
#include "halolab/solver/operator/cell_order.hpp"

namespace halolab {

// By place: each cell's couplings to the cells before it.
struct SinklessGrid {
  const double* west;
  const double* south;

  KOKKOS_FORCEINLINE_FUNCTION SinklessStencil operator()(const Site& at) const {
    return {{west[at.own], west[at.east], south[at.own], south[at.north], 0.0}};
  }
};

// Couplings with the colours apart, and a field of sinks. Only loops over sites vectorise.
struct SplitStencils {
  static constexpr int rings = 2;  // which hold the upper faces of the first ghost cells

  CellOrder order;
  SinklessGrid faces;
  Cells sink;

  bool has_sinks() const { return sink.pitch != 0; }

  KOKKOS_FORCEINLINE_FUNCTION Stencil operator()(const Site& at) const {
    Stencil stencil = faces(at);
    stencil.sink = sink(at.i, at.j);
    return stencil;
  }
  KOKKOS_FORCEINLINE_FUNCTION Stencil operator()(int i, int j) const {
    return (*this)(order.site_of(i, j));
  }
};

// A copy of a field, with so many rings of its ghosts.
DeviceArray<double> with_colours_apart(const CellOrder& order, const Field& couplings);

}  // namespace halolab
