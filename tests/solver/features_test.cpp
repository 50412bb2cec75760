#include "solver/support/features.hpp"

#include <cmath>
#include <numeric>

#include "solver/support/direct_solution.hpp"
#include "solver/support/every_method.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

class Features : public OneRank {};

Case case_with_features(Random& random, int most_cells) {
  Case problem = random_case(random, 2, most_cells);
  problem.grid.x.lower = random.coin() ? 0.0 : 0.1;
  add_features(random, {}, problem);
  add_point(random, 2.0, problem);
  return problem;
}

TEST_F(Features, EveryMethodAgreesWithADirectSolve) {
  Random random(18);
  for (int trial = 0; trial < 80; ++trial)
    expect_every_method_to_solve(case_with_features(random, 12));
}

TEST_F(Features, FluxesBalanceInEveryFreeCellAndFlowsOverall) {
  Random random(19);
  for (int trial = 0; trial < 60; ++trial) {
    Case problem = iterated(case_with_features(random, 25));
    problem.points.clear();
    problem.options.tolerance = 1e-11;
    SCOPED_TRACE(problem.description());
    const Solved solved(problem);
    const auto& [x, y] = problem.grid;
    const HostField along_x = to_host(solved.solver->flux(Side::left));
    const HostField along_y = to_host(solved.solver->flux(Side::bottom));
    const HostField u = to_host(solved.u());
    const auto depth = [&](double at) {
      return problem.coordinates == Coordinates::planar ? 1 : at;
    };
    for (int cell = 0; cell < problem.grid.cells(); ++cell) {
      const int i = cell % x.cells;
      const int j = cell / x.cells;
      if (problem.region_at(i, j) != 0) continue;
      const double radial = depth(problem.grid.x.edge(i + 1)) * along_x.cells()(i + 1, j) -
                            depth(x.edge(i)) * along_x.cells()(i, j);
      const double taken = radial / (depth(x.centre(i)) * x.spacing()) +
                           (along_y.cells()(i, j + 1) - along_y.cells()(i, j)) / y.spacing() +
                           problem.at(problem.c, i, j, problem.uniform_c) * u.cells()(i, j);
      ASSERT_NEAR(taken, problem.at(problem.source, i, j) - solved.outcome.mean_removed, 1e-5)
          << i << ", " << j;
    }
    const auto [outflow, parts, regions, reaction] = solved.solver->flows();
    const double through_sides = std::accumulate(outflow.values.begin(), outflow.values.end(), 0.0);
    EXPECT_NEAR(std::accumulate(regions.begin(), regions.end(), through_sides + reaction),
                solved.outcome.source_total, 1e-7);
  }
}

// u = cos(r) sin(z + 1), with k_r = 1 + r^2, k_z = 2 + z and c = 1 + r z.
double manufactured_error(int cells, FaceMean mean) {
  const Formula exact = [](double r, double z) { return std::cos(r) * std::sin(z + 1); };
  Case problem{.grid = {{cells, 0, 1.5}, {cells, 0, 1}},
               .k = [](double r, double) { return 1 + r * r; },
               .k_y = [](double, double z) { return 2 + z; },
               .c = [](double r, double z) { return 1 + r * z; },
               .face_mean = mean,
               .coordinates = Coordinates::axisymmetric};
  problem.source = [=](double r, double z) {
    const double radial =
        ((1 + 3 * r * r) * std::sin(r) / r + (1 + r * r) * std::cos(r)) * std::sin(z + 1);
    const double axial = std::cos(r) * ((2 + z) * std::sin(z + 1) - std::cos(z + 1));
    return radial + axial + (1 + r * z) * exact(r, z);
  };
  problem.walls[Side::right] = problem.walls[Side::bottom] = problem.walls[Side::top] = exact;
  const HostField u = to_host(Solved(problem).u());
  double error = 0.0;
  for (int j = 0; j < cells; ++j) {
    for (int i = 0; i < cells; ++i)
      error = std::max(std::abs(u.cells()(i, j) - problem.at(exact, i, j)), error);
  }
  return error;
}

TEST_F(Features, ReactionAndAnisotropyAboutAnAxisAreOfSecondOrder) {
  for (const FaceMean mean : {FaceMean::harmonic, FaceMean::arithmetic}) {
    EXPECT_NEAR(std::log2(manufactured_error(48, mean) / manufactured_error(96, mean)), 2.0, 0.1);
  }
}

TEST_F(Features, ARectangularRegionIsAWall) {
  Case walled{.grid = {{12, 0, 0.75}, {16}},
              .source = noise,
              .k = [](double x, double y) { return 1 + noise(y, x); },
              .options = {.tolerance = 1e-13}};
  walled.walls[Side::right] = [](double, double y) { return 3 + y; };
  Case held = walled;
  held.grid.x = {16};
  held.region = [](double x, double) { return x > 0.75; };
  held.regions = 1;
  held.held = walled.walls[Side::right];
  const Solved by_wall(walled);
  const Solved by_region(held);
  const HostField expected = to_host(by_wall.u());
  const HostField found = to_host(by_region.u());
  for (int cell = 0; cell < 12 * 16; ++cell) {
    EXPECT_NEAR(found.cells()(cell % 12, cell / 12), expected.cells()(cell % 12, cell / 12), 1e-12);
  }
  EXPECT_NEAR(by_region.solver->flows().regions[0], by_wall.solver->flows().outflow[Side::right],
              1e-11);
  EXPECT_EQ(by_region.solver->flows().outflow[Side::right], 0.0);
}

TEST_F(Features, AConstantReactionKeepsGeometricMultigrid) {
  Random random(20);
  for (int trial = 0; trial < 100; ++trial) {
    Case problem = random_case(random, 2, 100);
    problem.k = {};
    problem.uniform_c = std::pow(10.0, random.real(-6, 8));
    const Solved solved(iterated(problem));
    EXPECT_EQ(solved.solver->method(), Method::multigrid);
    EXPECT_TRUE(solved.done()) << problem.description();
    EXPECT_LE(solved.outcome.iterations, 14) << problem.description();
  }
}

TEST_F(Features, AReactionThatLeavesUFlatIsSolvedWithoutAWarning) {
  for (const SolverOptions& options : every_method()) {
    Case problem{.grid = {{13}, {9}}, .options = options, .uniform_c = 30.0};
    problem.boundaries.values.fill({BoundaryType::neumann});
    const Solved solved(problem);
    EXPECT_TRUE(solved.done() && !solved.outcome.spoilt_by_roundoff) << problem.description();
    EXPECT_NEAR(to_host(solved.u()).cells()(3, 4), 1 / 30.0, 1e-12);
  }
}

class ConvergenceWithFeatures : public OneRank {};

constexpr int fine = 512;

Case sealed_box() {
  Case problem{.grid = {{fine}, {fine}}, .source = {}};
  problem.boundaries.values.fill({BoundaryType::neumann});
  return problem;
}

Case with_regions(Case problem, const Formula& region) {
  problem.region = region;
  problem.regions = 2;
  problem.held = region;
  return problem;
}

void expect_at_most(std::int64_t iterations, const Case& problem) {
  const Solved solved(iterated(problem));
  EXPECT_EQ(solved.outcome.status, Status::converged) << problem.description();
  EXPECT_LE(solved.outcome.iterations, iterations) << problem.description();
}

TEST_F(ConvergenceWithFeatures, ElectrodesAndASheetPileTakeAtMost20Iterations) {
  const Formula coaxial = [](double x, double y) {
    const double radius = std::hypot(x - 0.5, y - 0.5);
    return radius < 0.1 ? 2 : radius > 0.45 ? 1 : 0;
  };
  const Formula strip = [](double x, double y) {
    return std::abs(x - 0.5) < 0.2 && int(y * fine) == 100;
  };
  const Formula wires = [](double x, double y) {
    const int i = int(x * fine);
    const int j = int(y * fine);
    return i % 83 == 41 && j % 101 == 50 ? 1 + (i + j) % 2 : 0;
  };
  expect_at_most(20, with_regions(sealed_box(), coaxial));
  expect_at_most(20, with_regions({.grid = {{fine}, {fine}}, .source = {}}, strip));
  expect_at_most(20, with_regions(sealed_box(), wires));

  Case pile = sealed_box();
  pile.k = [](double x, double y) { return int(x * fine) != 255 || y < 0.5; };
  pile.faces[Side::top] = [](double x, double) {
    return WallFace{{std::abs(x - 0.5) > 0.1 ? BoundaryType::dirichlet : BoundaryType::neumann}};
  };
  pile.walls[Side::top] = [](double x, double) { return x < 0.4 ? 10 : 0; };
  expect_at_most(20, pile);
}

TEST_F(ConvergenceWithFeatures, AnAnisotropyOf100ThatTurnsHalfwayTakesAtMost30Iterations) {
  expect_at_most(30, {.grid = {{fine}, {fine}},
                      .k = [](double x, double) { return x < 0.5 ? 100 : 1; },
                      .k_y = [](double x, double) { return x < 0.5 ? 1 : 100; }});
}

}  // namespace
}  // namespace halolab::testing
