#pragma once

#include "halolab/field/array.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/solver/level/level.hpp"

namespace halolab {

// The factor of u in a wall's condition. The tail of a Gaussian alpha has no reciprocal.
inline double alpha_of(const Boundary& wall) {
  if (wall.type != BoundaryType::robin) return wall.anchors() ? 1.0 : 0.0;
  return wall.alpha < least_coefficient ? 0.0 : wall.alpha;
}

// The way from a cell's centre to one of its faces.
struct HalfLink {
  double k;
  double width;  // of the cell, as the metric gives it
};

// Of two cells whose k are above zero, through a face of area 1. `scale` is 2 / h².
KOKKOS_FORCEINLINE_FUNCTION double coupling_between(HalfLink a, HalfLink b, FaceMean mean,
                                                    double scale) {
  if (mean == FaceMean::harmonic) return scale * a.k * (b.k / (a.k * b.width + b.k * a.width));
  return scale * ((a.k + b.k) / (2 * (a.width + b.width)));
}

// Those of the tile. A periodic side has none.
inline Box cells_beside_wall(const Level& level, Side edge) {
  const Geometry& geometry = level.geometry();
  if (geometry.across(edge).periodic()) return {};
  return rim(geometry.box(), edge, 1).within(level.tile());
}

// Calls `body(i, j, along, face)` on the host for the tile's cells beside one wall, in order.
template <class Body>
void for_each_wall_face(const Level& level, const Equation& equation, Side edge, const Body& body) {
  const auto& faces = equation.faces[edge];
  int along = 0;
  visit_cells(cells_beside_wall(level, edge), [&](int i, int j) {
    body(i, j, along, faces ? (*faces)[along] : WallFace{level.geometry().side(edge)});
    ++along;
  });
}

// An open face between a free cell and a wall or a region. What flows in through it, per volume of
// a cell of weight 1, is gain * (value - alpha * u).
struct OuterFace {
  int i;
  int j;
  int part;    // of a wall, or 0
  int region;  // beyond the face, or 0 at a wall
  double alpha;
  double gain;

  // Whether it holds u, which is then drawn to value / alpha.
  KOKKOS_FORCEINLINE_FUNCTION bool anchors() const { return alpha > 0; }
  KOKKOS_FORCEINLINE_FUNCTION double coupling() const { return gain * alpha; }
  // The difference comes first, so that a large datum in u costs no accuracy.
  KOKKOS_FORCEINLINE_FUNCTION double inflow(double value, const Iterate& u) const {
    return (fma(-alpha, u.leading(i, j), value) - alpha * u.trailing_at(i, j)) * gain;
  }
};

// Those of a tile's cells. Nothing else tells one kind of boundary from another in a solve.
struct OuterFaces {
  HostArray<OuterFace> on_host;
  DeviceArray<OuterFace> on_device;
  PerEdge<Range> facing;   // in each direction, where a cell has at most one
  HostCoefficient region;  // of the tile and one ring around it

  // The faces as a row of cells, for loops and sums.
  static Box as_row(const Range& faces) { return {faces, {0, 1}}; }
  Box all() const { return as_row({0, static_cast<int>(on_host.size())}); }

  // Calls `body(n, face, outward)` on the device, in turn for the faces of any one cell.
  template <class Body>
  void for_each(const char* label, const Body& body) const {
    const OuterFace* faces = on_device.data();
    for (const Side edge : edges) {
      const Offset outward = offset(edge);
      for_each_cell(
          label, as_row(facing[edge]), KOKKOS_LAMBDA(int n, int) { body(n, faces[n], outward); });
    }
  }
};

// The equation's regions must have their halo.
OuterFaces outer_faces_of(const Level& level, const Equation& equation);

}  // namespace halolab
