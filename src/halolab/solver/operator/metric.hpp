#pragma once

#include <Kokkos_Core.hpp>
#include <numbers>

#include "halolab/mesh/grid.hpp"
#include "halolab/solver/model/terms.hpp"

namespace halolab {

// The weight of each column's equations and faces, which keeps the operator symmetric: 1 in a
// plane, and around an axis the radius over the largest radius.
struct Metric {
  double first = 1.0;
  double step = 0.0;
  double depth = 1.0;  // of a cell of weight 1, across the plane of the grid

  static Metric of(const Axis& x, Coordinates coordinates) {
    if (coordinates == Coordinates::planar) return {};
    return {x.lower / x.upper, x.spacing() / x.upper, 2 * std::numbers::pi * x.upper};
  }

  bool is_flat() const { return step == 0; }
  KOKKOS_FORCEINLINE_FUNCTION double of_cell(int i) const { return first + (i + 0.5) * step; }
  KOKKOS_FORCEINLINE_FUNCTION double of_face(int i, Offset outward) const {
    return first + (i + 0.5 * (1 + outward.x)) * step;
  }
};

}  // namespace halolab
