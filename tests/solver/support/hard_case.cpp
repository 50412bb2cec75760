#include "solver/support/hard_case.hpp"

#include <algorithm>
#include <cmath>

#include "solver/support/features.hpp"

namespace halolab::testing {
namespace {

double power_of_ten(Random& random, double low, double high) {
  return std::pow(10.0, random.real(low, high));
}

// A formula on the unit square, stretched over the grid.
Formula over(const Grid& grid, const Formula& formula) {
  return [=](double x, double y) { return formula(x / grid.x.upper, y / grid.y.upper); };
}

// On the unit square: 0 where k is least, and 1 where it is greatest.
Formula pattern(Random& random) {
  const double a = random.real(0.2, 0.8);
  const double b = random.real(0.2, 0.8);
  const int count = random.between(2, 7);
  const auto band = [=](double s) { return std::floor(count * s); };
  const auto in_cell = [=](double s) { return count * s - band(s) - 0.5; };
  const std::array<Formula, 8> patterns{
      [=](double x, double y) { return std::hypot(x - a, y - b) < 0.18; },
      [=](double x, double y) { return std::hypot(in_cell(x), in_cell(y)) < 0.3; },
      [=](double x, double y) { return std::abs(std::hypot(x - 0.5, y - 0.5) - 0.3) > 0.08; },
      [=](double x, double) { return std::abs(in_cell(x)) > 0.15; },
      [=](double x, double y) { return noise(band(y + 0.2 * a * x), b); },
      [=](double x, double y) { return noise(band(2 * x), band(2 * y)) > a; },
      [=](double x, double y) { return (1 + std::sin(9 * a * x) * std::cos(9 * b * y)) / 2; },
      noise};
  const Formula chosen = random.one_of(patterns);
  if (random.between(0, 3) > 0) return chosen;
  return [=](double x, double y) { return 1 - chosen(x, y); };
}

// With an integral of about `flow`, or none at all.
Formula source_of(Random& random, const Grid& grid, double flow) {
  const auto point = [&] {
    return std::pair{grid.x.centre(random.between(0, grid.x.cells - 1)),
                     grid.y.centre(random.between(0, grid.y.cells - 1))};
  };
  const auto well = point();
  const auto drain = point();
  const double spread = flow / (grid.x.upper * grid.y.upper);
  const double peak = spread * static_cast<double>(grid.cells());
  const auto at = [=](double x, double y, auto place) {
    return std::pair{x, y} == place ? peak : 0;
  };
  const Formula none = [](double, double) { return 0.0; };
  return random.one_of(std::array<Formula, 7>{
      none, none, [=](double x, double y) { return at(x, y, well); },
      [=](double x, double y) { return at(x, y, well) - at(x, y, drain); },
      [=](double x, double y) { return 0.3 * peak + at(x, y, well) - at(x, y, drain); },
      over(grid, [=](double x, double y) { return spread * (1 + 3 * x - y * y); }),
      over(grid, [=](double x, double y) { return spread * (noise(x, y) - 0.4); })});
}

void add_walls(Random& random, const Units& units, Case& problem) {
  const Grid& grid = problem.grid;
  problem.boundaries = random_boundaries(random);
  for (const Side edge : edges) {
    Boundary& wall = problem.boundaries[edge];
    const double depth = offset(edge).x != 0 ? grid.x.upper : grid.y.upper;
    const double height = random.one_of(std::array{0.0, 1.0, random.real(-1, 1)});
    const double tilt = random.between(0, 3) == 0 ? random.real(-1, 1) : 0.0;
    wall.alpha = units.k / depth * power_of_ten(random, -3, 3);
    const double factor = wall.type == BoundaryType::robin ? wall.alpha : 1.0;
    if (wall.anchors()) {
      problem.walls[edge] = over(grid, [=](double x, double y) {
        return factor * (units.datum + units.drop * (height + tilt * (x + y)));
      });
    } else if (wall.type == BoundaryType::neumann && random.between(0, 2) == 0) {
      problem.walls[edge] = [=](double, double) { return height * units.k * units.drop / depth; };
    }
  }
}

}  // namespace

Case hard_case(Random& random, int fewest_cells, int most_cells, Extras extras) {
  const int nx = random.between(fewest_cells, most_cells);
  const int ny = random.between(fewest_cells, most_cells);
  const double h = power_of_ten(random, -4, 3);
  const double stretch = random.between(0, 2) == 0 ? power_of_ten(random, -4, 4) : 1.0;
  Case problem{.grid = {{nx, 0.0, nx * h}, {ny, 0.0, ny * h * stretch}}};

  const double least_k = problem.uniform_k = power_of_ten(random, -12, 3);
  double contrast = 1.0;
  if (random.between(0, 4) > 0) {
    contrast = std::min(power_of_ten(random, 0, 13), 1e12);
    problem.k = over(problem.grid, [=, shape = pattern(random)](double x, double y) {
      return least_k * std::pow(contrast, shape(x, y));
    });
  }
  Units units{least_k * std::pow(contrast, random.real(0, 1)), power_of_ten(random, -3, 5), 0.0,
              3.0};
  if (random.coin()) units.datum = units.drop * std::min(power_of_ten(random, 0, 7), 1e6);
  add_walls(random, units, problem);
  problem.source = source_of(random, problem.grid, units.k * units.drop);

  const Formula at_datum = [=](double, double) { return units.datum; };
  const Formula rough = [=](double x, double y) { return units.datum + units.drop * noise(x, y); };
  const Formula far_off = [=](double x, double) { return 1e4 * units.drop * x; };
  problem.initial = random.one_of(std::array<Formula, 6>{
      nullptr, nullptr, nullptr, at_datum, over(problem.grid, rough), over(problem.grid, far_off)});
  if (extras == Extras::material) add_material(random, units, problem);
  if (extras == Extras::features) add_features(random, units, problem);
  if (extras != Extras::none && random.coin()) add_point(random, units.k * units.drop, problem);
  return problem;
}

}  // namespace halolab::testing
