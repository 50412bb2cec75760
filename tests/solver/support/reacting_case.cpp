#include "solver/support/reacting_case.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace halolab::testing {
namespace {

// Between -1 and 1.
Formula state_of(Random& random, const Grid& grid) {
  const double spot_x = grid.x.centre(random.between(0, grid.x.cells - 1));
  const double spot_y = grid.y.centre(random.between(0, grid.y.cells - 1));
  const double width = grid.y.spacing() * random.real(0.3, 4);
  const double wave = std::numbers::pi * random.between(1, 3) / grid.y.upper;
  const auto bell = [=](double distance) { return std::exp(-std::pow(distance / width, 2)); };
  const Formula spot = [=](double x, double y) { return bell(x - spot_x) * bell(y - spot_y); };
  return random.one_of(std::array<Formula, 6>{spot, spot,
                                              [=](double, double y) { return bell(y - spot_y); },
                                              [=](double, double y) { return std::cos(wave * y); },
                                              noise, [](double, double) { return 0.0; }});
}

// They are often sealed, and otherwise hold u at the datum.
void add_walls(Random& random, double datum, Case& problem) {
  problem.boundaries.values.fill({BoundaryType::neumann});
  if (random.coin()) problem.boundaries = random_boundaries(random);
  for (const Side edge : edges) {
    Boundary& wall = problem.boundaries[edge];
    wall.alpha *= problem.uniform_k / problem.grid.y.upper;
    const double value = datum * (wall.type == BoundaryType::robin ? wall.alpha : 1.0);
    if (wall.anchors()) problem.walls[edge] = [=](double, double) { return value; };
  }
}

}  // namespace

Case reacting_case(Random& random, int most_cells_across) {
  const auto decades = [&](double low, double high) {
    return std::pow(10.0, random.real(low, high));
  };
  const int ny = random.coin() ? random.between(2, 64) : random.between(65, 400);
  const int nx = random.between(1, most_cells_across);
  const double h = decades(-4, 2);
  Case problem{.grid = {{nx, 0.0, nx * h}, {ny, 0.0, ny * h}}, .uniform_k = decades(-6, 3)};
  const double k = problem.uniform_k;
  if (random.between(0, 2) == 0) {
    problem.k = [=, contrast = decades(0, 4)](double x, double y) {
      return k * std::pow(contrast, noise(std::floor(x / h / 8), std::floor(y / h / 8)));
    };
  }
  // From a step that spreads over the whole grid to one that hardly reaches the next cell.
  const double c = problem.uniform_c = k / (h * h) * decades(-2 * std::log10(ny), 4);
  if (random.between(0, 3) == 0)
    problem.c = [=](double x, double y) { return c + c * noise(y, x); };

  const double drop = decades(-6, 3);
  const double datum = random.between(0, 7) == 0 ? 0.0 : drop * std::min(decades(0, 9), 1e8);
  add_walls(random, datum, problem);
  if (problem.boundaries[Side::left].type == BoundaryType::neumann && random.between(0, 5) == 0)
    problem.coordinates = Coordinates::axisymmetric;
  if (problem.boundaries[Side::top].type == BoundaryType::neumann && random.between(0, 5) == 0)
    problem.walls[Side::top] = [=](double, double) { return k * drop / h; };

  const Formula before = [=, state = state_of(random, problem.grid)](double x, double y) {
    return datum + drop * state(x, y);
  };
  problem.source = [=, of_cell = problem.c](double x, double y) {
    return (of_cell ? of_cell(x, y) : c) * before(x, y);
  };
  problem.initial = random.one_of(
      std::array<Formula, 4>{nullptr, before, before, [=](double, double) { return datum; }});
  return problem;
}

}  // namespace halolab::testing
