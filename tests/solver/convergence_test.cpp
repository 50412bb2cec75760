// How fast do the methods get there, and do they know when to stop?
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "solver/support/media.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

class Convergence : public OneRank {};

void expect_done_within(Case problem, std::int64_t iterations) {
  problem = iterated(problem);
  const Solved solved(problem);
  EXPECT_TRUE(solved.done()) << name(solved.outcome.status) << ": " << problem.description();
  EXPECT_LE(solved.outcome.iterations, iterations) << problem.description();
}

TEST_F(Convergence, MultigridTakesAtMost12CyclesOnAnyGrid) {
  Random random(4);
  for (int trial = 0; trial < 400; ++trial) {
    Case problem = random_case(random, 2, random.one_of(std::array{6, 40, 40, 200}));
    const double aspect = random.coin() ? random.real(0.5, 2) : std::pow(10.0, random.real(-2, 2));
    problem.grid.y.upper = 1 + aspect * problem.grid.x.spacing() * problem.grid.y.cells;
    problem.k = {};
    expect_done_within(problem, 12);
  }
  expect_done_within({.grid = {{2000}, {3}}}, 12);
  expect_done_within({.grid = {{509}, {1021}}}, 6);
}

// The full cycles leave an error of fourth order, so the finer the grid, the fewer are needed.
// One more than a power of two has a seam on every level.
TEST_F(Convergence, MultigridTakesTwoToFourCyclesOnASmoothSource) {
  constexpr double turn = 2 * std::numbers::pi;
  const Formula waves = [](double x, double y) { return std::cos(turn * x) * std::sin(turn * y); };
  for (const auto& [cells, cycles] : {std::pair{1024, 2}, std::pair{256, 3}, std::pair{1021, 4},
                                      std::pair{1025, 3}, std::pair{257, 4}}) {
    Case problem{.grid = {{cells}, {cells}}, .source = waves};
    problem.boundaries.values.fill({BoundaryType::periodic});
    expect_done_within(problem, cycles);
  }
}

Case square_with(const Formula& k) { return {.grid = {{256}, {256}}, .k = k}; }

std::vector<Formula> jumps_of_1000() {
  const auto jump = [](bool high) { return high ? 1000.0 : 1.0; };
  const auto odd = [](double position) { return static_cast<int>(position) % 2 == 1; };
  return {[=](double x, double y) { return jump(std::hypot(x - 0.47, y - 0.53) < 0.23); },
          [=](double x, double y) { return jump(odd(7 * x) != odd(7 * y)); },
          [=](double, double y) { return jump(odd(23 * y)); },
          [=](double x, double) { return jump(odd(23 * x)); }};
}

TEST_F(Convergence, ADiscACheckerboardAndLayersTakeAtMost25Iterations) {
  for (const Formula& k : jumps_of_1000()) {
    expect_done_within(square_with(k), 25);
    expect_done_within(flow_through(256, k), 25);
  }
}

TEST_F(Convergence, MultigridAloneConvergesOnJumps) {
  for (const Formula& k : jumps_of_1000()) {
    Case problem = flow_through(256, k);
    problem.options.method = Method::multigrid;
    expect_done_within(problem, 40);
  }
}

// The good conductor forms a path at the lower threshold, and islands at the higher.
TEST_F(Convergence, TwoPhasesAndPoresTakeAtMost25Iterations) {
  const Formula z = gaussian_field(256, 4);
  const auto phases = [&](double threshold, double above, double below) {
    return flow_through(256,
                        [=](double x, double y) { return z(x, y) > threshold ? above : below; });
  };
  for (const double threshold : {-0.3, 0.0, 0.3}) {
    for (const double contrast : {1e4, 1e9}) expect_done_within(phases(threshold, contrast, 1), 25);
    expect_done_within(phases(threshold, 1, 0), 25);
  }
}

TEST_F(Convergence, LogNormalAndRandomFieldsTakeAtMost40Iterations) {
  for (const auto& [width, deviation, limit] : {std::tuple{8.0, 2, 15}, std::tuple{1.5, 3, 40}}) {
    const auto k = [z = gaussian_field(256, width), sigma = deviation](double x, double y) {
      return std::exp(sigma * z(x, y));
    };
    expect_done_within(flow_through(256, k), limit);
    expect_done_within(square_with(k), 40);
  }
  const Formula random = [](double x, double y) { return std::pow(1e6, noise(x, y)); };
  expect_done_within(flow_through(256, random), 40);
  expect_done_within(square_with(random), 60);
}

TEST_F(Convergence, CgTakesAtMost30IterationsOnAnyGrid) {
  Random random(5);
  for (int trial = 0; trial < 300; ++trial) {
    Case problem = random_case(random, 1, random.one_of(std::array{6, 40, 40, 150}));
    const double aspect = random.coin() ? random.real(0.5, 2) : std::pow(10.0, random.real(-3, 3));
    problem.grid.y.upper = 1 + aspect * problem.grid.x.spacing() * problem.grid.y.cells;
    problem.options.method = Method::cg;
    expect_done_within(problem, 30);
  }
}

TEST_F(Convergence, TheAutomaticWeightOfSorIsNearTheBest) {
  for (const BoundaryType type :
       {BoundaryType::dirichlet, BoundaryType::neumann, BoundaryType::robin}) {
    Case problem{.grid = {{48}, {32}}, .source = [](double x, double y) { return x + y; }};
    problem.boundaries.values.fill({type, 2.0});
    problem.options.method = Method::sor;
    problem.options.check_every = 4;
    const std::int64_t automatic = Solved(problem).outcome.iterations;
    for (int percent = 180; percent < 198; percent += 2) {
      problem.options.omega = percent / 100.0;
      EXPECT_LT(automatic, 5 * Solved(problem).outcome.iterations / 4) << problem.description();
    }
  }
}

TEST_F(Convergence, SorIsNotSlowedByOddRings) {
  for (const auto& [nx, ny] : {std::pair{3, 100}, std::pair{3, 101}, std::pair{101, 101}}) {
    Case problem{.grid = {{nx}, {ny}},
                 .source = [](double x, double y) { return x + std::sin(7 * y); }};
    problem.boundaries.values.fill({BoundaryType::periodic});
    problem.options.method = Method::sor;
    expect_done_within(problem, 640);
  }
}

TEST_F(Convergence, TheSizeOfTheSourceDoesNotMatter) {
  for (const SolverOptions& options : every_method()) {
    const auto solved_at = [&](double size) {
      return Solved({.grid = {{40}, {34}},
                     .source = [=](double x, double) { return size * x; },
                     .k = options.method == Method::cg ? [](double x, double) { return 1 + x; }
                                                       : Formula{},
                     .options = options})
          .outcome;
    };
    for (const double size : {0x1p-600, 0x1p600}) {
      EXPECT_EQ(solved_at(size).status, Status::converged) << name(options.method);
      EXPECT_EQ(solved_at(size).iterations, solved_at(1.0).iterations) << name(options.method);
    }
  }
}

// So high a jump puts round-off above the source, and CG's first residuals below round-off.
TEST_F(Convergence, CgDoesNotMistakeARisingResidualForRoundoff) {
  const auto centre_with = [](double jump) {
    const Solved solved(square_with(
        [=](double x, double y) { return std::hypot(x - 0.47, y - 0.53) < 0.23 ? jump : 1.0; }));
    return to_host(solved.u()).cells()(128, 128);
  };
  EXPECT_NEAR(centre_with(1e12) / centre_with(1e7), 1.0, 1e-4);
}

TEST_F(Convergence, AToleranceBelowRoundoffEndsAsRoundoff) {
  Random random(6);
  for (int trial = 0; trial < 12; ++trial) {
    Case problem = random_case(random, 9, 30);
    for (SolverOptions options : every_method_for(problem)) {
      options.tolerance = 1e-30;
      problem.options = options;
      const Outcome outcome = Solved(problem).outcome;
      EXPECT_EQ(name(outcome.status), "roundoff") << problem.description();
      if (options.method == Method::multigrid && !problem.k) {
        EXPECT_LE(outcome.iterations, 16) << problem.description();
      }
    }
  }
}

TEST_F(Convergence, ANearbyGuessSavesCycles) {
  Case problem{.grid = {{128}, {128}}, .options = {.method = Method::multigrid}};
  const Solved first(problem);
  const HostField u = to_host(first.u());
  problem.initial = [&](double x, double y) {
    return u.cells()(static_cast<int>(128 * x), static_cast<int>(128 * y));
  };
  problem.source = [](double x, double) { return 1 + 1e-5 * x; };
  EXPECT_LE(Solved(problem).outcome.iterations, first.outcome.iterations - 2);
}

TEST_F(Convergence, AZeroSourceReturnsAtOnce) {
  for (const SolverOptions& options : every_method()) {
    expect_done_within({.grid = {{64}, {64}}, .source = {}, .initial = noise, .options = options},
                       0);
  }
}

TEST_F(Convergence, FailureIsNeverCalledSuccess) {
  Case problem{.grid = {{16}, {16}}, .source = noise};
  problem.options.method = Method::jacobi;
  problem.options.omega = 1.5;
  EXPECT_EQ(Solved(problem).outcome.status, Status::diverged);

  // Unweighted Jacobi keeps the checkerboard of a singular problem for ever.
  problem.options.omega = 1.0;
  problem.options.max_iterations = 1'000'000'000;
  problem.boundaries.values.fill({BoundaryType::periodic});
  EXPECT_EQ(Solved(problem).outcome.status, Status::not_converged);
}

TEST_F(Convergence, ZeroTolerancesRunExactlyTheLimit) {
  for (SolverOptions options : every_method()) {
    options.tolerance = 0;
    options.max_iterations = 333;
    const Outcome outcome = Solved({.grid = {{5}, {4}}, .options = options}).outcome;
    EXPECT_EQ(outcome.status, Status::completed);
    EXPECT_EQ(outcome.iterations, 333);
    EXPECT_LT(outcome.history.back().residual, 1e-12);
  }
}

}  // namespace
}  // namespace halolab::testing
