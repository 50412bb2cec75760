#pragma once

#include <Kokkos_Core.hpp>

#include "halolab/field/field.hpp"
#include "halolab/field/table.hpp"
#include "halolab/solver/operator/stencil.hpp"

namespace halolab {

// How one direction of a level maps to the next coarser one.
struct AxisTransfer {
  bool halves = false;
  int fine_cells = 0;
  // By parent: how far its first child lies towards the coarse cell below, and its second child
  // towards the one above.
  Line first_weight;
  Line second_weight;

  KOKKOS_FORCEINLINE_FUNCTION int parent(int fine) const { return halves ? fine >> 1 : fine; }
  bool is_second_child(int fine) const { return halves && (fine & 1) != 0; }
  KOKKOS_FORCEINLINE_FUNCTION int far(int fine) const {
    return halves ? (fine >> 1) + 2 * (fine & 1) - 1 : fine;
  }
  KOKKOS_FORCEINLINE_FUNCTION double far_weight(int fine) const {
    if (!halves) return 0.0;
    return (fine & 1) != 0 ? second_weight(fine >> 1) : first_weight(fine >> 1);
  }

  // The coarse cells whose first child is in `fine`.
  KOKKOS_FORCEINLINE_FUNCTION Range parents(const Range& fine) const {
    return halves ? Range{(fine.begin + 1) >> 1, (fine.end + 1) >> 1} : fine;
  }
  KOKKOS_FORCEINLINE_FUNCTION Range children(const Range& coarse) const {
    return halves ? Range{2 * coarse.begin, 2 * coarse.end}.within({0, fine_cells}) : coarse;
  }
};

// The ends of a pipeline: the correction that comes up from the coarser level, and the right-hand
// side that goes down to it.
struct Transfer {
  AxisTransfer x;
  AxisTransfer y;
  Cells correction;
  Cells coarse_b;
  int prolongation_rings = 0;  // of the fine halo, that the correction's halo can fill
  int restriction_rings = 0;   // 1 if some coarse cell has a child on another rank

  // The sum of `r` over a coarse cell's children, one row of them at a time.
  template <class Term>
  KOKKOS_FORCEINLINE_FUNCTION double restricted(const Term& r, int coarse_i, int coarse_j) const {
    const Range columns = x.children({coarse_i, coarse_i + 1});
    const Range rows = y.children({coarse_j, coarse_j + 1});
    const auto along = [&](int j) {
      const double first = r(columns.begin, j);
      return columns.size() == 2 ? first + r(columns.begin + 1, j) : first;
    };
    const double lower = along(rows.begin);
    return rows.size() == 2 ? lower + along(rows.begin + 1) : lower;
  }
  KOKKOS_FORCEINLINE_FUNCTION double along_y(int coarse_i, int j) const {
    return blend(correction(coarse_i, y.parent(j)), correction(coarse_i, y.far(j)),
                 y.far_weight(j));
  }
  KOKKOS_FORCEINLINE_FUNCTION double prolonged(int i, int j) const {
    return blend(along_y(x.parent(i), j), along_y(x.far(i), j), x.far_weight(i));
  }
};

}  // namespace halolab
