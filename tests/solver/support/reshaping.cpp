#include "solver/support/reshaping.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "solver/support/network.hpp"

namespace halolab::testing {
namespace {

// The same place in the same cell. Centres go to centres to the last bit, as noise() needs.
double carried(double at, const Axis& from, const Axis& to) {
  const int cell = cell_at(from, at);
  if (at == from.centre(cell)) return to.centre(cell);
  return to.within(cell, (at - from.edge(cell)) / from.width(cell));
}

void move_to(const Grid& grid, Case& problem) {
  const auto before = std::make_shared<Grid>(problem.grid);
  const auto after = std::make_shared<Grid>(grid);
  const auto move = [&](auto& formula) {
    if (!formula) return;
    formula = [before, after, formula](double x, double y) {
      return formula(carried(x, after->x, before->x), carried(y, after->y, before->y));
    };
  };
  for (Formula* formula :
       {&problem.source, &problem.k, &problem.k_y, &problem.c, &problem.initial, &problem.region,
        &problem.held, &problem.k_on_faces.x, &problem.k_on_faces.y})
    move(*formula);
  for (const Side edge : edges) {
    move(problem.walls[edge]);
    move(problem.faces[edge]);
  }
  for (PointSource& point : problem.points) {
    point.x = carried(point.x, before->x, grid.x);
    point.y = carried(point.y, before->y, grid.y);
  }
  problem.grid = grid;
}

// Of each cell's place from 0 to 1: 0 where cells are narrowest, and 1 where they are widest.
std::function<double(double)> coarseness(Random& random) {
  const double from = random.real(-0.3, 0.9);
  const double to = from + random.real(0.1, 0.6);
  const std::function<double(double)> chosen =
      random.one_of(std::array<std::function<double(double)>, 5>{
          [](double s) { return s; }, [](double s) { return std::abs(2 * s - 1); },
          [=](double s) { return s < from || s > to; }, [](double s) { return s > 0 && s < 1; },
          [=](double s) { return noise(s, from); }});
  if (random.coin()) return chosen;
  return [=](double s) { return 1 - chosen(s); };
}

}  // namespace

Axis graded_axis(Random& random, const Axis& axis, double ratio) {
  const auto shape = coarseness(random);
  std::vector<double> positions{0.0};
  for (int n = 0; n < axis.cells; ++n)
    positions.push_back(positions.back() +
                        std::pow(ratio, shape(n / std::max(axis.cells - 1.0, 1.0))));
  const double scale = (axis.upper - axis.lower) / positions.back();
  for (double& position : positions) position = axis.lower + scale * position;
  positions.back() = axis.upper;
  return Axis::between(positions);
}

void grade(Random& random, Along along, double ratio, Case& problem) {
  Grid grid = problem.grid;
  const double power = random.coin() ? 1.0 : random.real(0.1, 1);
  component(grid, along) = graded_axis(random, component(grid, along), std::pow(ratio, power));
  move_to(grid, problem);
}

void wrap_on_sphere(Random& random, double nearest, Case& problem) {
  if (problem.coordinates != Coordinates::planar || periodic_y(problem.boundaries)) return;
  const auto degrees_from_equator = [&] {
    return random.one_of(
        std::array{90.0, 90 - 90 * std::pow(nearest, random.real(0.2, 1)), random.real(5, 85)});
  };
  const auto [x, y] = problem.grid;
  const double span = random.coin() ? 360 : random.real(10, 360);
  move_to({{x.cells, -20, span - 20}, {y.cells, -degrees_from_equator(), degrees_from_equator()}},
          problem);
  problem.coordinates = Coordinates::spherical;
  problem.radius = (y.upper - y.lower) / 2;
  for (const Side edge : {Side::bottom, Side::top}) {
    if (!has_no_area(problem.grid, problem.coordinates, edge)) continue;
    problem.boundaries[edge] = {BoundaryType::neumann};
    problem.walls[edge] = {};
    problem.faces[edge] = {};
  }
}

void revolve_around_bore(Random& random, double nearest, Case& problem) {
  if (problem.coordinates != Coordinates::planar || periodic_x(problem.boundaries)) return;
  const Axis& x = problem.grid.x;
  const double width = x.upper - x.lower;
  const double bore = width * std::pow(nearest, random.real(0, 1));
  move_to({{x.cells, bore, bore + width}, problem.grid.y}, problem);
  problem.coordinates = Coordinates::axisymmetric;
}

void put_k_on_faces(Random& random, Case& problem) {
  const Formula k_x = problem.k ? problem.k : constant(problem.uniform_k);
  const Formula k_y = problem.k_y ? problem.k_y : k_x;
  const auto with_contact = [&](Along along, const Formula& k) -> Formula {
    const Axis& axis = component(problem.grid, along);
    const int face = random.between(0, axis.cells);
    const double from = face == 0 ? -INFINITY : axis.centre(face - 1);
    const double to = face == axis.cells ? INFINITY : axis.centre(face);
    const double share = random.coin() ? 1.0 : random.real(0.01, 1);
    return [=](double x, double y) {
      const double at = along == Along::x ? x : y;
      return (at > from && at < to ? share : 1.0) * k(x, y);
    };
  };
  const int directions = random.between(1, 3);
  if (directions != 2) {
    problem.k_on_faces.x = with_contact(Along::x, k_x);
    problem.k_y = k_y;
    problem.k = {};
    problem.uniform_k = 1.0;
  }
  if (directions != 1) {
    problem.k_on_faces.y = with_contact(Along::y, k_y);
    problem.k_y = {};
  }
}

void reshape(Random& random, double most_grading, Case& problem) {
  const double nearest = std::pow(most_grading, -1.5);
  if (random.between(0, 2) == 0) put_k_on_faces(random, problem);
  if (random.between(0, 2) == 0) wrap_on_sphere(random, nearest, problem);
  if (random.between(0, 3) == 0) revolve_around_bore(random, nearest, problem);
  for (const Along along : both_directions) {
    if (random.between(0, 3) > 0) grade(random, along, most_grading, problem);
  }
}

void favour_small_cells(Random& random, Case& problem) {
  if (random.coin()) return;
  const Grid& grid = problem.grid;
  const auto factors = std::make_shared<std::vector<double>>();
  visit_cells(grid.box(), [&](int i, int j) {
    factors->push_back(static_cast<double>(1 / volume_of(problem, i, j)));
  });
  const auto [least, most] = std::ranges::minmax(*factors);
  const double least_kept = random.coin() ? 0.0 : most / 10;
  // Sources that cancel but for the rounding of these factors would leave the answer to that.
  for (double& factor : *factors)
    factor = factor < least_kept ? 0.0 : factor / least * random.real(0.5, 1);
  problem.source = [=, source = problem.source](double x, double y) {
    return source(x, y) * (*factors)[cell_at(grid.y, y) * grid.x.cells + cell_at(grid.x, x)];
  };
}

}  // namespace halolab::testing
