#include "solver/support/network.hpp"

#include <numbers>

namespace halolab::testing {
namespace {

using Kind = Branch::Kind;

// Across the plane, at so many cells from the left side.
Quad depth_at(const Case& problem, double cells) {
  if (problem.coordinates == Coordinates::planar) return 1;
  return 2 * Quad{std::numbers::pi} *
         (problem.grid.x.lower + Quad{cells} * problem.grid.x.spacing());
}

Branch through_face(const Case& problem, Quad datum, int i, int j, Side side) {
  const auto& [x, y] = problem.grid;
  const Offset step = offset(side);
  const Quad h = step.x != 0 ? x.spacing() : y.spacing();
  const Quad area =
      (step.x != 0 ? y.spacing() : x.spacing()) * depth_at(problem, i + 0.5 + 0.5 * step.x);
  const Quad k = problem.k_at(i, j, side);
  const bool leaves = !problem.grid.box().contains(i + step.x, j + step.y);
  Branch face{leaves ? Kind::periodic : Kind::inner, j * x.cells + i, -1, side};
  const Quad to_the_face = 2 * k * area / h;

  if (!leaves || problem.boundaries[side].type == BoundaryType::periodic) {
    const int far_i = wrapped(i + step.x, x.cells);
    const int far_j = wrapped(j + step.y, y.cells);
    face.number = problem.region_at(far_i, far_j);
    const Quad far_k = problem.k_at(far_i, far_j, side);
    if (k > 0 && far_k > 0) {
      const bool harmonic = problem.face_mean == FaceMean::harmonic;
      face.conductance = (harmonic ? 2 / (1 / k + 1 / far_k) : (k + far_k) / 2) * area / h;
    }
    if (face.number == 0) {
      face.far = far_j * x.cells + far_i;
      return face;
    }
    face.kind = Kind::region;
    if (!problem.is_held_at_centres(face.number)) face.conductance = to_the_face;
    face.supply = face.conductance * (problem.held_towards(opposite(side), far_i, far_j) - datum);
    return face;
  }

  const auto [wall, part] = problem.wall_face(side, i, j);
  const Quad value = problem.wall_value(side, i, j);
  face.kind = Kind::wall;
  face.number = part;
  if (k == 0) return face;
  if (wall.type == BoundaryType::dirichlet) {
    face.conductance = to_the_face;
    face.supply = to_the_face * (value - datum);
    return face;
  }
  const Quad alpha = wall.type == BoundaryType::robin ? wall.alpha : 0.0;
  const Quad gain = area / (1 + alpha * h / (2 * k));
  face.conductance = gain * alpha;
  face.supply = gain * (value - alpha * datum);
  return face;
}

}  // namespace

Quad volume_of(const Case& problem, int i) {
  return depth_at(problem, i + 0.5) * problem.grid.x.spacing() * problem.grid.y.spacing();
}

std::vector<Branch> branches_of(const Case& problem, int cell, Quad datum) {
  const int i = cell % problem.grid.x.cells;
  const int j = cell / problem.grid.x.cells;
  if (problem.region_at(i, j) != 0) return {};
  const Quad reaction = problem.at(problem.c, i, j, problem.uniform_c) * volume_of(problem, i);
  std::vector<Branch> branches{
      {.kind = Kind::reaction, .cell = cell, .conductance = reaction, .supply = -reaction * datum}};
  for (const Side side : edges) branches.push_back(through_face(problem, datum, i, j, side));
  return branches;
}

}  // namespace halolab::testing
