// The levels of aggregation multigrid on rough media, and the loops that run over them.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "halolab/solver/assembly/assembly.hpp"
#include "halolab/solver/methods/aggregation/hierarchy.hpp"
#include "solver/support/media.hpp"
#include "solver/support/same_bits.hpp"

namespace halolab::testing {
namespace {

double random_cells(double x, double y) { return std::pow(1e6, noise(x, y)); }
double two_kinds_of_cell(double x, double y) { return noise(x, y) < 0.5 ? 1.0 : 1e6; }

std::vector<std::int64_t> unknowns_by_level(const Case& problem, double reaction = 0.0) {
  const Distribution distribution = plain_distribution(problem);
  const Box tile = problem.grid.box();
  const Equation equation{
      .grid = problem.grid,
      .boundaries = problem.boundaries,
      .k = {.field = field_of(problem.k, problem.grid, tile, distribution.halo)},
      .c = {reaction}};
  const Metric metric = metric_of(equation.outline(), tile.grown(distribution.halo + 1));
  const Material material = material_of(alone(), tile, equation, metric);
  Level level(alone(), geometry_of(alone(), equation, material, metric), distribution,
              Ghosts::with_corners);
  assemble(level, equation, std::nullopt);
  return aggregation::Hierarchy(level).unknowns_by_level();
}

class ConvergenceOfAggregation : public OneRank {};

TEST_F(ConvergenceOfAggregation, OnRandomCellsEachOfFiveLevelsHasAThirdOfTheUnknownsAbove) {
  const Case problem = flow_through(1024, random_cells);
  std::int64_t above = problem.grid.box().cells();
  const std::vector<std::int64_t> unknowns = unknowns_by_level(problem);
  for (int depth = 1; depth <= 5; ++depth) {
    EXPECT_LE(3 * unknowns.at(depth - 1), above) << "level " << depth;
    above = unknowns.at(depth - 1);
  }
}

TEST_F(ConvergenceOfAggregation, ASmoothMediumKeepsOneUnknownInEachCell) {
  const std::vector<std::int64_t> quarters{1024, 256, 64, 16};
  std::vector unknowns =
      unknowns_by_level(flow_through(64, [](double x, double y) { return 1 + x * y; }));
  unknowns.resize(quarters.size());
  EXPECT_EQ(unknowns, quarters);
}

TEST_F(ConvergenceOfAggregation, TheLevelsShrinkWithAnyReaction) {
  constexpr int cells = 128;
  const auto smooth = [](double x, double y) { return 1 + 0.01 * x * y; };
  for (const Case& problem : {flow_through(cells, smooth), flow_through(cells, random_cells)}) {
    for (int doublings = -10; doublings <= 20; ++doublings) {
      const auto unknowns = unknowns_by_level(problem, std::ldexp(cells * cells, doublings));
      EXPECT_LE(std::reduce(unknowns.begin(), unknowns.end()), 0.75 * cells * cells) << doublings;
    }
  }
}

// An odd level ends in aggregates that are one cell thick, and 257 is odd on all but the last.
TEST_F(ConvergenceOfAggregation, AnOddSizeTakesAtMostOneIterationMore) {
  const auto iterations_on = [](int cells) {
    const Solved solved(flow_through(cells, [](double x, double y) {
      return std::exp(3 * std::sin(19 * x) * std::cos(23 * y));
    }));
    EXPECT_TRUE(solved.done());
    return solved.outcome.iterations;
  };
  const std::int64_t on_even_levels = iterations_on(256);
  for (const int cells : {249, 250, 251, 255, 257, 258})
    EXPECT_LE(iterations_on(cells), on_even_levels + 1) << cells;
}

// Aggregates are then pairs along x, which are thin, but not across the walls that they touch.
TEST_F(ConvergenceOfAggregation, FlowAlongTheShortSideOfStretchedCellsTakesAtMost15Iterations) {
  Case problem = flow_through(
      128, [](double x, double y) { return std::exp(2 * std::sin(19 * x) * std::cos(2.3 * y)); });
  problem.grid.y.upper = 10;
  problem.source = [](double x, double y) { return 1 + std::sin(7 * x + 0.3 * y); };
  const Solved solved(problem);
  EXPECT_TRUE(solved.done());
  EXPECT_LE(solved.outcome.iterations, 15);
}

// Rooms of one cell, each of which opens to the left or downwards, and so joins one tree.
TEST_F(ConvergenceOfAggregation, AMazeTakesAtMost20Iterations) {
  constexpr int cells = 255;
  const auto opens_left = [](int i, int j) { return j == 0 || (i > 0 && noise(i, j) < 0.5); };
  const Solved solved(flow_through(cells, [&](double x, double y) {
    const auto i = static_cast<int>(x * cells);
    const auto j = static_cast<int>(y * cells);
    if (i % 2 == j % 2) return i % 2 == 0 ? 1.0 : 0.0;
    return (i % 2 == 1 ? opens_left(i + 1, j) : !opens_left(i, j + 1)) ? 1.0 : 0.0;
  }));
  EXPECT_TRUE(solved.done());
  EXPECT_LE(solved.outcome.iterations, 20);
}

TEST_F(ConvergenceOfAggregation, RandomCellsTakeAtMost50IterationsInPeriodsOfAnyLength) {
  for (const auto& [nx, ny] : {std::pair{128, 128}, {129, 97}, {131, 5}, {3, 258}, {66, 2}}) {
    Case problem{.grid = {{nx, 0.0, 1.0 * nx}, {ny, 0.0, 1.0 * ny}},
                 .source = [](double x, double y) { return noise(y, x); },
                 .k = random_cells,
                 .remove_mean = RemoveMean::always};
    problem.boundaries.values.fill({BoundaryType::periodic});
    const Solved solved(problem);
    EXPECT_TRUE(solved.done()) << problem.description();
    EXPECT_LE(solved.outcome.iterations, 50) << problem.description();
  }
}

// A check at the iteration limit is always of the true residual.
TEST_F(ConvergenceOfAggregation, TheHistoryFollowsTheTrueResidualDownToRoundoff) {
  Case problem = flow_through(48, two_kinds_of_cell);
  problem.options.tolerance = 0;
  problem.options.max_iterations = 60;
  const std::vector<Check> history = Solved(problem).outcome.history;
  for (int limit = 1; limit < 60; limit += 2) {
    problem.options.max_iterations = limit;
    const double true_residual = Solved(problem).outcome.history.back().residual;
    EXPECT_NEAR(history.at(limit).residual / true_residual, 1, 0.05) << "iteration " << limit;
  }
}

TEST_F(ConvergenceOfAggregation, ALimitBetweenTwoChecksLeavesNoTraceInARestart) {
  Case problem = flow_through(48, random_cells);
  problem.options.check_every = 4;
  Case cut_short = problem;
  cut_short.options.max_iterations = 1;
  Prepared after(alone(), problem, plain_distribution(problem));
  const Solved before(cut_short);
  const Solved unbroken(problem);
  EXPECT_EQ(after.solver->resume(after.forcing, before.solver->state()).history,
            unbroken.outcome.history);
  EXPECT_EQ(after.solver->state().numbers, unbroken.solver->state().numbers);
}

#ifdef HALOLAB_REHEARSE_GPU
TEST_F(ConvergenceOfAggregation, NoThreadOfAGpuWorksLongerOnALargerGrid) {
  const auto most_steps_on = [](int cells) {
    Case problem = flow_through(cells, two_kinds_of_cell);
    problem.options.max_iterations = 1;
    rehearsal::most_steps_of_a_thread = 0;
    const Solved solved(problem);
    return rehearsal::most_steps_of_a_thread;
  };
  const std::int64_t on_the_smaller = most_steps_on(256);
  EXPECT_GT(on_the_smaller, 0);
  EXPECT_LE(most_steps_on(1024), on_the_smaller);
}
#endif

// Large enough for several levels to stay on all ranks, with links across the tiles' corners.
TEST(SameBits, WhereUnknownsMergeAcrossBlocksOnEveryTiling) {
  Random random(31 + world().size());
  const int ranks = world().size();
  for (int px = 1; px <= ranks; ++px) {
    const int py = ranks / px;
    if (ranks == 1 || px * py != ranks || (ranks > 4 && std::min(px, py) == 1)) continue;
    const int nx = random.between(130, 150) * px;
    const int ny = random.between(130, 150) * py;
    Case problem{.grid = {{nx, 0.0, 1.0 * nx}, {ny, 0.0, 1.0 * ny}},
                 .boundaries = random_boundaries(random),
                 .k = random.coin() ? random_cells : two_kinds_of_cell,
                 .options = {.max_iterations = 2},
                 .uniform_c = 1e-3};
    const Decomposition tiles{Partition::even(nx, px, periodic_x(problem.boundaries)),
                              Partition::even(ny, py, periodic_y(problem.boundaries))};
    expect_same_bits(problem, {tiles, 1, {}});
  }
}

struct Ordinal {
  KOKKOS_INLINE_FUNCTION double operator()(int n) const { return n + 1; }
};

TEST(SegmentedSum, AddsSegmentsOfAnyLengthToTheirTargets) {
  const std::vector lengths{1, 8, 9, 0, 64, 65, 3, 1000};
  std::vector<int> targets;
  std::vector<double> expected(lengths.size(), 0.5);
  for (int target = 0; target < std::ssize(lengths); ++target) {
    for (int n = 0; n < lengths[target]; ++n) {
      targets.push_back(target);
      expected[target] += static_cast<double>(targets.size());
    }
  }
  const DeviceArray<double> sums = to_device(make_array("sums", lengths.size(), 0.5));
  aggregation::SegmentedSum(targets).add(Ordinal{}, sums.data());
  const HostArray<double> found = to_host(sums);
  EXPECT_EQ(std::vector(found.data(), found.data() + found.size()), expected);
}

}  // namespace
}  // namespace halolab::testing
