#include "problems.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace halolab::tuner {
namespace {

constexpr Boundary periodic{BoundaryType::periodic};
constexpr Boundary insulated{BoundaryType::neumann};

template <class Function>
Problem with_source(const Grid& grid, const Boundaries& sides, int cycles, Function at) {
  const Domain domain(MPI_COMM_SELF, grid, sides);
  const Array source = domain.make_array();
  const auto host = Kokkos::create_mirror_view(source);
  for (int j = 0; j < grid.y.cells; ++j) {
    for (int i = 0; i < grid.x.cells; ++i) host(j, i) = at(grid.x.centre(i), grid.y.centre(j));
  }
  Kokkos::deep_copy(source, host);
  return {domain, source, cycles};
}

Problem benchmark(int cells, int cycles) {
  return with_source({{cells}, {cells}}, {}, cycles, [](double x, double y) {
    const double xx = x * x, yy = y * y;
    return 2 * ((1 - 6 * xx) * yy * (1 - yy) + (1 - 6 * yy) * xx * (1 - xx));
  });
}

Problem ramp(int cells, int cycles) {
  Boundaries sides{};
  sides[Side::bottom] = sides[Side::top] = insulated;
  Problem problem =
      with_source({{cells}, {cells}}, sides, cycles, [](double, double) { return 0.0; });
  problem.walls[Side::left].assign(cells, 1.0);
  return problem;
}

Problem waves(int cells, int cycles) {
  Boundaries sides{};
  for (const Side side : edges) sides[side] = periodic;
  return with_source({{cells}, {cells}}, sides, cycles, [](double x, double y) {
    constexpr double two_pi = 2 * std::numbers::pi;
    return std::sin(two_pi * x) * std::cos(2 * two_pi * y) + std::cos(3 * two_pi * (x + y));
  });
}

Problem random_problem(std::mt19937_64& random) {
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const auto one_in = [&](int n) { return random() % n == 0; };
  const auto wall = [&] {
    if (one_in(3)) return Boundary{BoundaryType::robin, std::pow(10.0, between(-1, 2))};
    return one_in(2) ? insulated : Boundary{};
  };
  Boundaries sides{};
  for (const Side side : edges) sides[side] = wall();
  if (one_in(4)) sides[Side::left] = sides[Side::right] = periodic;
  if (one_in(4)) sides[Side::bottom] = sides[Side::top] = periodic;

  std::uniform_int_distribution cells(8, 70);
  Grid grid{{cells(random)}, {cells(random)}};
  const double stretch = one_in(2) ? std::pow(10.0, between(-1, 1)) : 1.0;
  grid.y.upper = stretch * grid.x.spacing() * grid.y.cells;

  Problem problem = with_source(grid, sides, 4, [&](double, double) { return between(-1, 1); });
  if (one_in(4)) problem.reaction = std::pow(10.0, between(0, 4));
  if (one_in(4)) problem.method = Method::cg;
  return problem;
}

}  // namespace

std::vector<Problem> smooth_problems() {
  return {benchmark(256, 2), benchmark(125, 3), ramp(128, 2), waves(128, 2), waves(125, 3)};
}

std::vector<Problem> random_problems(int count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Problem> problems;
  problems.reserve(count);
  for (int n = 0; n < count; ++n) problems.push_back(random_problem(random));
  return problems;
}

double decades_gained(const Problem& problem) {
  Solver solver(problem.domain,
                Model{.reaction = problem.reaction, .remove_mean = RemoveMean::always},
                {.method = problem.method, .tolerance = 0, .max_iterations = problem.cycles});
  const Outcome outcome = solver.solve(problem.source, problem.domain.make_array(), problem.walls);
  const double left = outcome.history.back().residual / outcome.scale;
  // Round-off is no merit of the weights, and a divergence must still compare with other scores.
  return std::isfinite(left) ? -std::log10(std::max(left, 1e-13)) : -308.0;
}

}  // namespace halolab::tuner
