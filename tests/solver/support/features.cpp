#include "solver/support/features.hpp"

#include <algorithm>
#include <cmath>

#include "solver/support/holes.hpp"

namespace halolab::testing {
namespace {

double spread(Random& random, double decades) {
  return std::pow(10.0, random.real(-decades, decades));
}

// From 0 to 1.
double share_of(const Axis& axis, double at) {
  return (at - axis.lower) / (axis.upper - axis.lower);
}

void add_anisotropy(Random& random, const Units& units, Case& problem) {
  const double ratio = spread(random, units.decades);
  const double turn = random.real(0.3, 1.5);
  problem.k_y = [=, k = problem.k, uniform = problem.uniform_k, grid = problem.grid](double x,
                                                                                     double y) {
    return (k ? k(x, y) : uniform) * (share_of(grid.x, x) < turn ? ratio : 1 / ratio);
  };
}

void add_reaction(Random& random, const Units& units, Case& problem) {
  const Grid& grid = problem.grid;
  const double area = (grid.x.upper - grid.x.lower) * (grid.y.upper - grid.y.lower);
  const double c = problem.uniform_c = units.k / area * spread(random, 2 * units.decades);
  const double patchy = random.real(0, 0.95);
  if (random.coin())
    problem.c = [=](double x, double y) { return noise(y, x) < patchy ? 0.0 : c * noise(x, y); };
}

void turn_about_axis(Case& problem) {
  if (periodic_x(problem.boundaries) || problem.grid.x.lower < 0 ||
      problem.coordinates == Coordinates::spherical)
    return;
  problem.coordinates = Coordinates::axisymmetric;
  if (problem.grid.x.lower > 0) return;
  problem.boundaries[Side::left] = {BoundaryType::neumann};
  problem.walls[Side::left] = {};
}

// Part 1 has one type, part 2 an alpha that varies, and the rest is closed.
void add_parts(Random& random, const Units& units, Side edge, Case& problem) {
  const Grid grid = problem.grid;
  if (problem.boundaries[edge].type == BoundaryType::periodic ||
      has_no_area(grid, problem.coordinates, edge))
    return;
  const Axis across = offset(edge).x != 0 ? grid.x : grid.y;
  const double alpha = units.k / (across.upper - across.lower) * spread(random, units.decades);
  const auto type = BoundaryType(random.between(0, 2));
  const double first = random.real(0, 0.6);
  const double second = random.real(0.5, 1.2);
  const auto face = problem.faces[edge] = [=](double x, double y) -> WallFace {
    const double along = offset(edge).x != 0 ? share_of(grid.y, y) : share_of(grid.x, x);
    if (along < first) return {{type, type == BoundaryType::robin ? alpha : 0.0}, 1};
    return along > second ? WallFace{{BoundaryType::robin, alpha * along}, 2}
                          : WallFace{{BoundaryType::neumann}};
  };
  problem.parts = 2;
  problem.walls[edge] = [=](double x, double y) {
    const auto [wall, part] = face(x, y);
    const double height = units.datum + units.drop * (part - 1.3);
    if (wall.type == BoundaryType::neumann) return part * alpha * units.drop;
    return wall.type == BoundaryType::robin ? wall.alpha * height : height;
  };
}

// A blob, and scattered cells that keep clear of it. The first cell stays free.
void add_regions(Random& random, const Units& units, Case& problem) {
  const Grid grid = problem.grid;
  const double blob_x = random.real(0, 1);
  const double blob_y = random.real(0, 1);
  const double radius = random.real(0.1, 0.4);
  const double scattered = random.coin() ? 0.0 : random.real(0, 0.1);
  const auto in_blob = [=](double x, double y) {
    const auto around_ring = [](double share) { return share - std::floor(share); };
    return std::hypot(around_ring(share_of(grid.x, x)) - blob_x,
                      around_ring(share_of(grid.y, y)) - blob_y) < radius;
  };
  const Formula region = [=](double x, double y) {
    if (x == grid.x.centre(0) && y == grid.y.centre(0)) return 0;
    if (in_blob(x, y)) return 1;
    const auto next = [](const Axis& axis, double at, int step) {
      return axis.centre(wrapped(cell_at(axis, at) + step, axis.cells));
    };
    const bool touches_blob = std::any_of(edges.begin(), edges.end(), [&](Side side) {
      return in_blob(next(grid.x, x, offset(side).x), next(grid.y, y, offset(side).y));
    });
    return noise(x + y, x) < scattered && !touches_blob ? 2 : 0;
  };
  const double tilt = random.coin() ? 0.0 : random.real(-1, 1);
  for (int cell = 0; cell < grid.cells() && !problem.region; ++cell) {
    if (problem.at(region, cell % grid.x.cells, cell / grid.x.cells) != 0) problem.region = region;
  }
  problem.regions = problem.region ? 2 : 0;
  problem.held = [=](double x, double y) {
    return units.datum + units.drop * ((in_blob(x, y) ? -0.5 : 0.5) + tilt * share_of(grid.x, x));
  };
  const auto place = [&] { return random.between(0, 2) == 0 ? HeldAt::centres : HeldAt::faces; };
  problem.held_at = {place(), place()};
  problem.takes_held_on_faces = tilt != 0 && random.coin();
  drop_flows_that_cannot_enter(problem);
}

}  // namespace

void add_material(Random& random, const Units& units, Case& problem) {
  const auto sometimes = [&] { return random.between(0, 2) == 0; };
  if (sometimes()) add_anisotropy(random, units, problem);
  if (sometimes()) problem.face_mean = FaceMean::arithmetic;
  if (sometimes()) add_reaction(random, units, problem);
  if (random.coin()) turn_about_axis(problem);
}

void add_features(Random& random, const Units& units, Case& problem) {
  add_material(random, units, problem);
  for (const Side edge : edges) {
    if (random.between(0, 5) == 0) add_parts(random, units, edge, problem);
  }
  if (random.between(0, 2) == 0) add_regions(random, units, problem);
}

void add_point(Random& random, double strength, Case& problem) {
  const auto& [x, y] = problem.grid;
  const int i = random.between(0, x.cells - 1);
  const int j = random.between(0, y.cells - 1);
  if (FloodFill(problem).pocket_of[j * x.cells + i] < 0)
    problem.points.push_back({x.centre(i), y.centre(j), strength});
}

}  // namespace halolab::testing
