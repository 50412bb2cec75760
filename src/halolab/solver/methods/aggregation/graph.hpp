#pragma once

#include <Kokkos_Core.hpp>

#include "halolab/solver/operator/split_stencils.hpp"

// The operator of an aggregation level. A coarse cell holds an unknown for each part of it that is
// well connected. Most cells have just one, so the first unknowns form a five-point grid, whose
// loops vectorise, and a cell's place is the number of its first unknown. Further unknowns, and all
// other links, are in lists, in the order of their cells.
namespace halolab::aggregation {

// The unknowns of one cell, its members, numbered from 0. A cell of holes has a first unknown too,
// without links.
struct CellUnknowns {
  int first;
  Range further;

  int size() const { return 1 + further.size(); }
  int operator[](int member) const { return member == 0 ? first : further.begin + member - 1; }
};

// From the cell of a link's own unknown to that of the far one.
struct LinkStep {
  signed char x;
  signed char y;
};

// Two links of one unknown that the grid has no room for. The second may have no coupling.
struct LinkPair {
  double coupling[2];
  int far[2];
  int own;
  LinkStep step[2];

  KOKKOS_FORCEINLINE_FUNCTION double inflow(const double* u) const {
    return multiply_add(coupling[1], u[far[1]] - u[own], coupling[0] * (u[far[0]] - u[own]));
  }
};

struct GridWithSinks {
  SinklessGrid faces;
  const double* sink;  // of further unknowns too

  KOKKOS_FORCEINLINE_FUNCTION Stencil operator()(const Site& at) const {
    Stencil stencil = faces(at);
    stencil.sink = sink[at.own];
    return stencil;
  }
};

// What a kernel captures, which is all but the listed links. It owns nothing.
struct Graph {
  CellOrder order;
  GridWithSinks grid;
  const double* weight;  // of relaxation; zero for a ghost, and an unknown that is a whole pocket

  // b - A u, from differences of u as on the finest level.
  KOKKOS_FORCEINLINE_FUNCTION double residual_at(const Site& at, const double* u, double b) const {
    return residual(grid(at), cross_at(u, at), b);
  }
  KOKKOS_FORCEINLINE_FUNCTION double residual_of_further(int n, const double* u, double b) const {
    return multiply_add(-grid.sink[n], u[n], b);
  }
};

}  // namespace halolab::aggregation
