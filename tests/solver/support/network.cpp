#include "solver/support/network.hpp"

#include <cmath>
#include <numbers>

namespace halolab::testing {
namespace {

using Kind = Branch::Kind;

constexpr long double degree = std::numbers::pi_v<long double> / 180;

Quad position_of(const Axis& axis, int edge) {
  if (axis.is_graded() || edge == axis.cells) return axis.edge(edge);
  return axis.lower + Quad{axis.spacing()} * edge;
}

Quad extent_of(const Axis& axis, int cell) {
  return axis.is_graded() ? Quad{axis.edges[cell + 1]} - axis.edges[cell] : axis.spacing();
}

Quad sine_of(Quad degrees) { return std::sin(static_cast<long double>(degrees) * degree); }
Quad cosine_of(Quad latitude) { return sine_of(latitude < 0 ? 90 + latitude : 90 - latitude); }

// From one face to the opposite one. Along a circle of latitude, it is the cell's mean.
Quad length_of(const Case& problem, int i, int j, Side towards) {
  const auto& [x, y] = problem.grid;
  const bool along_x = direction_of(towards) == Along::x;
  if (problem.coordinates != Coordinates::spherical)
    return along_x ? extent_of(x, i) : extent_of(y, j);
  const Quad meridian = problem.radius * extent_of(y, j) * degree;
  return along_x ? volume_of(problem, i, j) / meridian : meridian;
}

Branch through_face(const Case& problem, Quad datum, int i, int j, Side side) {
  const auto& [x, y] = problem.grid;
  const Offset step = offset(side);
  const Quad h = length_of(problem, i, j, side);
  const Quad area = area_of(problem, i, j, side);
  const Quad k = problem.k_at(i, j, side);
  const bool leaves = !problem.grid.box().contains(i + step.x, j + step.y);
  Branch face{leaves ? Kind::periodic : Kind::inner, j * x.cells + i, -1, side};
  const Quad to_the_face = 2 * k * area / h;

  if (!leaves || problem.boundaries[side].type == BoundaryType::periodic) {
    const int far_i = wrapped(i + step.x, x.cells);
    const int far_j = wrapped(j + step.y, y.cells);
    face.number = problem.region_at(far_i, far_j);
    const Quad far_k = problem.k_at(far_i, far_j, opposite(side));
    if (k > 0 && far_k > 0) {
      const bool harmonic = problem.face_mean == FaceMean::harmonic;
      const Quad far_h = length_of(problem, far_i, far_j, side);
      face.conductance =
          area * (harmonic ? 2 / (h / k + far_h / far_k) : (k + far_k) / (h + far_h));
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

Quad volume_of(const Case& problem, int i, int j) {
  const auto& [x, y] = problem.grid;
  const Quad dx = extent_of(x, i);
  const Quad dy = extent_of(y, j);
  if (problem.coordinates == Coordinates::planar) return dx * dy;
  if (problem.coordinates == Coordinates::axisymmetric)
    return Quad{std::numbers::pi} * (2 * position_of(x, i) + dx) * dx * dy;
  // Archimedes: a zone has the area of the cylinder around it.
  const Quad height = 2 * cosine_of(position_of(y, j) + dy / 2) * sine_of(dy / 2);
  return Quad{problem.radius} * problem.radius * height * dx * degree;
}

Quad area_of(const Case& problem, int i, int j, Side side) {
  const auto& [x, y] = problem.grid;
  const Offset step = offset(side);
  if (problem.coordinates == Coordinates::axisymmetric && step.x != 0)
    return 2 * Quad{std::numbers::pi} * position_of(x, i + (step.x > 0)) * extent_of(y, j);
  if (problem.coordinates == Coordinates::spherical && step.y != 0)
    return problem.radius * cosine_of(position_of(y, j + (step.y > 0))) * extent_of(x, i) * degree;
  return volume_of(problem, i, j) / length_of(problem, i, j, side);
}

std::vector<Branch> branches_of(const Case& problem, int cell, Quad datum) {
  const int i = cell % problem.grid.x.cells;
  const int j = cell / problem.grid.x.cells;
  if (problem.region_at(i, j) != 0) return {};
  const Quad reaction = problem.at(problem.c, i, j, problem.uniform_c) * volume_of(problem, i, j);
  std::vector<Branch> branches{
      {.kind = Kind::reaction, .cell = cell, .conductance = reaction, .supply = -reaction * datum}};
  for (const Side side : edges) branches.push_back(through_face(problem, datum, i, j, side));
  return branches;
}

}  // namespace halolab::testing
