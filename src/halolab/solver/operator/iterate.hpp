#pragma once

#include <Kokkos_Core.hpp>

#include "halolab/field/field.hpp"
#include "halolab/mesh/side.hpp"

namespace halolab {

// The u of a solve, as kernels read it: one field, or after iterative refinement the sum of two.
struct Iterate {
  Cells leading;
  Cells trailing{};  // if there is one, it holds the digits that the leading part has no room for

  KOKKOS_FORCEINLINE_FUNCTION double trailing_at(int i, int j) const {
    return trailing.data != nullptr ? trailing(i, j) : 0.0;
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const {
    return leading(i, j) + trailing_at(i, j);
  }
  // From a cell to its neighbour, with the digits of both parts.
  KOKKOS_FORCEINLINE_FUNCTION double rise(int i, int j, Offset step) const {
    return (leading(i + step.x, j + step.y) - leading(i, j)) +
           (trailing_at(i + step.x, j + step.y) - trailing_at(i, j));
  }
};

}  // namespace halolab
