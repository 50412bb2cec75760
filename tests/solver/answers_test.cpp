// Are the answers right? These need only one rank, so they skip on more.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "halolab/field/statistics.hpp"
#include "solver/support/direct_solution.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

class Answers : public OneRank {};

double largest_error(const Field& field, const std::function<double(int, int)>& expected) {
  const HostField host = to_host(field);
  double error = 0.0;
  for (int j = 0; j < host.tile().y.end; ++j) {
    for (int i = 0; i < host.tile().x.end; ++i) {
      const double difference = std::abs(host.cells()(i, j) - expected(i, j));
      if (std::isnan(difference)) return INFINITY;
      error = std::max(error, difference);
    }
  }
  return error;
}

TEST_F(Answers, ANotANumberInAnyCellIsAnError) {
  const Grid grid{{3}, {1}};
  const Field u = field_of([](double x, double) { return x < 0.3 ? NAN : x; }, grid, grid.box(), 0);
  EXPECT_EQ(largest_error(u, [](int, int) { return 0.0; }), INFINITY);
}

TEST_F(Answers, EveryMethodAgreesWithADirectSolve) {
  Random random(2);
  for (int trial = 0; trial < 60; ++trial) {
    Case problem = random_case(random, 1, 12);
    const DirectSolution exact(problem);
    for (SolverOptions options : every_method_for(problem)) {
      options.tolerance = 1e-10;
      problem.options = options;
      SCOPED_TRACE(problem.description());
      Solved solved(problem);
      EXPECT_TRUE(solved.done()) << name(solved.outcome.status);
      EXPECT_LT(largest_error(solved.u(), [&](int i, int j) { return exact.at(i, j); }), 1e-7);
      EXPECT_EQ(solved.outcome.history.back().residual,
                max_magnitude(alone(), solved.solver->residual()));
    }
  }
}

TEST_F(Answers, TheReportedCellHasTheLargestResidualAndIsTheFirstToHaveIt) {
  for (SolverOptions options : every_method()) {
    // A symmetric problem has ties.
    Case problem{.grid = {{1100}, {12}}, .options = options};
    problem.options.max_iterations = 1;
    Solved solved(problem);
    const Check last = solved.outcome.history.back();
    const HostField residual = to_host(solved.solver->residual());
    int first = 0;
    while (first < 1100 * 12 &&
           std::abs(residual.cells()(first % 1100, first / 1100)) < last.residual)
      ++first;
    EXPECT_EQ(last.j * 1100 + last.i, first) << problem.description();
  }
}

TEST_F(Answers, FluxesBalanceTheSourceInEveryCellAndOverall) {
  Random random(3);
  for (int trial = 0; trial < 30; ++trial) {
    for (Case problem : iterated_and_direct(random_case(random, 1, 30))) {
      problem.options.tolerance = 1e-10;
      SCOPED_TRACE(problem.description());
      Solved solved(problem);
      const Grid& grid = problem.grid;
      const HostField along_x = to_host(solved.solver->flux(Side::left));
      const HostField along_y = to_host(solved.solver->flux(Side::bottom));
      const Field source = field_of(problem.source, grid, grid.box(), 0);
      const auto divergence = [&](int i, int j) {
        return (along_x.cells()(i + 1, j) - along_x.cells()(i, j)) / grid.x.spacing() +
               (along_y.cells()(i, j + 1) - along_y.cells()(i, j)) / grid.y.spacing() +
               solved.outcome.mean_removed;
      };
      EXPECT_LT(largest_error(source, divergence), 1e-7);

      const auto [left, right, bottom, top] = solved.solver->flows().outflow.values;
      const double made = totals_of(alone(), source).sum -
                          solved.outcome.mean_removed * static_cast<double>(grid.cells());
      EXPECT_NEAR(left + right + bottom + top, made * grid.x.spacing() * grid.y.spacing(), 1e-7);
    }
  }
}

TEST_F(Answers, WallsAt300DoNotHideASourceOf1) {
  for (const SolverOptions& options : every_method()) {
    Case cold{.grid = {{40}, {28}}, .options = options};
    Case warm = cold;
    warm.initial = [](double, double) { return 300.0; };
    warm.walls.values.fill(warm.initial);
    const HostField expected = to_host(Solved(cold).u());
    EXPECT_LT(
        largest_error(Solved(warm).u(), [&](int i, int j) { return expected.cells()(i, j) + 300; }),
        1e-8)
        << cold.description();
  }
}

TEST_F(Answers, ASourceThatIsAllMeanLeavesNothingToSolve) {
  Case problem{
      .grid = {{37}, {29}}, .source = [](double, double) { return 0.1; }, .initial = noise};
  problem.boundaries.values.fill({BoundaryType::neumann});
  for (const Case& each : iterated_and_direct(problem)) {
    Solved solved(each);
    EXPECT_EQ(solved.outcome.status, Status::converged);
    EXPECT_EQ(solved.outcome.iterations, 0);
    EXPECT_DOUBLE_EQ(solved.outcome.mean_removed, 0.1);
    EXPECT_EQ(max_magnitude(alone(), solved.u()), 0.0);
  }
}

}  // namespace
}  // namespace halolab::testing
