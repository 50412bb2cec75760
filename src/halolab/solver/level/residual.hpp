#pragma once

#include "halolab/solver/level/level.hpp"

// The residual on its own, in plain kernels. Each of these exchanges u's halo if it needs it.
namespace halolab {

template <class Stencils>
struct ResidualAt {
  Stencils a;
  Cells u;
  Cells b;

  KOKKOS_FORCEINLINE_FUNCTION double with(const Stencil& own, int i, int j) const {
    return residual(own, cross_at(u, i, j), b(i, j));
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const { return with(a(i, j), i, j); }
};

void store_residual(Level& level, const System& system, const Field& result);

// Over this rank's tile.
mpi::Located largest_residual(Level& level, const System& system);

struct ResidualNorms {
  mpi::Located largest;  // over this rank's tile
  double integral;       // of |r|, over all ranks
};

// Collective. It takes one pass if max|r| is about as `expected`.
ResidualNorms residual_norms(Level& level, const System& system, double expected);

// The residual that rounding u to doubles can leave, over all ranks.
double roundoff_floor(Level& level, const System& system);

}  // namespace halolab
