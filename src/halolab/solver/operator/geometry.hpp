#pragma once

#include <cmath>
#include <numbers>

#include "halolab/mesh/grid.hpp"
#include "halolab/solver/operator/metric.hpp"
#include "halolab/solver/operator/stencil.hpp"

namespace halolab {

// One direction of one level. Lengths count finest cells, so they are exact. All cells are equally
// wide but the last, which is narrower once an odd count has been halved. Face n is the lower face
// of cell n.
struct LevelAxis {
  int cells = 1;
  double finest_spacing = 1.0;
  Boundary lower;
  Boundary upper;
  double width = 1.0;
  double last_width = 1.0;

  bool periodic() const { return lower.type == BoundaryType::periodic; }
  bool is_anchored() const { return lower.anchors() || upper.anchors(); }
  // Its first and last cells are neighbours of one colour.
  bool has_odd_period() const { return periodic() && cells % 2 == 1; }
  // The last cell of such a period is its seam. These are the others.
  Range off_seam() const { return has_odd_period() && cells > 1 ? Range{0, cells - 1} : unbounded; }
  double spacing() const { return width * finest_spacing; }
  double length() const { return cells * spacing(); }
  // The indices that stand for real cells.
  Range domain() const { return periodic() ? unbounded : Range{0, cells}; }

  // The wall at this face, if there is one.
  const Boundary* wall(int face) const {
    if (periodic()) return nullptr;
    return face <= 0 ? &lower : face >= cells ? &upper : nullptr;
  }
  double width_of(int cell) const {
    if (!domain().contains(cell)) return 0.0;
    return wrapped(cell, cells) == cells - 1 ? last_width : width;
  }
  // Between the centres on the two sides of a face, or from the one centre to a wall.
  double distance(int face) const { return (width_of(face - 1) + width_of(face)) / 2; }

  // The same, but on to where a wall's condition makes a straight line vanish.
  double extrapolated_distance(int face, double k) const {
    const Boundary* side = wall(face);
    if (side == nullptr || side->type == BoundaryType::dirichlet) return distance(face);
    return side->anchors() ? distance(face) + k / (side->alpha * finest_spacing) : INFINITY;
  }

  // Of a face one finest cell long, per volume of a finest cell.
  double coupling(int face, double k) const {
    if (distance(face) == 0 || (periodic() && cells == 1)) return 0.0;
    const double h = finest_spacing;
    if (const Boundary* side = wall(face)) return side->conductance(k, 2 * distance(face) * h) / h;
    return k / (distance(face) * h * h);
  }

  // Cells that all have the same width and couplings.
  Range regular() const {
    if (last_width != width) return {1, cells - 2};
    return periodic() ? unbounded : Range{1, cells - 1};
  }

  LevelAxis halved() const {
    LevelAxis coarse = *this;
    coarse.cells = (cells + 1) / 2;
    coarse.width = 2 * width;
    coarse.last_width = cells % 2 == 1 ? last_width : width + last_width;
    return coarse;
  }
};

struct Geometry {
  LevelAxis x;
  LevelAxis y;
  Metric metric{};
  bool held_elsewhere = false;  // than by whole sides: by a reaction, a region or some wall faces

  Box box() const { return {{0, x.cells}, {0, y.cells}}; }
  Box domain() const { return {x.domain(), y.domain()}; }
  const LevelAxis& across(Side edge) const { return offset(edge).x != 0 ? x : y; }
  const Boundary& side(Side edge) const {
    return offset(edge).x + offset(edge).y < 0 ? across(edge).lower : across(edge).upper;
  }
  // Of a finest cell of weight 1. Sums over cells become integrals with it.
  double cell_volume() const { return x.finest_spacing * y.finest_spacing * metric.depth; }
  double volume() const { return static_cast<double>(box().cells()) * cell_volume(); }  // at most
  bool has_odd_period() const { return x.has_odd_period() || y.has_odd_period(); }
  Box off_seams() const { return {x.off_seam(), y.off_seam()}; }
  bool has_seam() const { return off_seams() != Box{unbounded, unbounded}; }
  // Whether u is fixed only up to a constant.
  bool singular() const { return !held_elsewhere && !x.is_anchored() && !y.is_anchored(); }
};

inline Geometry finest_geometry(const Grid& grid, const Boundaries& sides,
                                bool held_elsewhere = false, const Metric& metric = {}) {
  return {{grid.x.cells, grid.x.spacing() * metric.unit, sides[Side::left], sides[Side::right]},
          {grid.y.cells, grid.y.spacing() * metric.unit, sides[Side::bottom], sides[Side::top]},
          metric,
          held_elsewhere};
}

// Smoothing works only along strong couplings, so a direction waits until the other catches up.
inline LevelAxis coarsened(const LevelAxis& axis, const LevelAxis& other) {
  const bool halves = axis.cells > 1 &&
                      (other.cells == 1 || axis.spacing() <= std::numbers::sqrt2 * other.spacing());
  return halves ? axis.halved() : axis;
}

// Only a flat grid is coarsened like this.
inline Geometry coarsened(const Geometry& fine) {
  return {coarsened(fine.x, fine.y), coarsened(fine.y, fine.x), {}, fine.held_elsewhere};
}

inline bool can_coarsen(const Geometry& geometry) {
  // A single cell without walls has no equation.
  return geometry.box().cells() > 1 &&
         !(geometry.singular() && coarsened(geometry).box().cells() == 1);
}

}  // namespace halolab
