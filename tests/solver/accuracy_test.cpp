// What the stopping rule rests on, and what it promises besides a right answer.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/assembly/sensitivity.hpp"
#include "solver/support/direct_solution.hpp"
#include "solver/support/hard_case.hpp"
#include "solver/support/one_rank.hpp"
#include "solver/support/reshaping.hpp"
#include "solver/support/separable_case.hpp"

namespace halolab::testing {
namespace {

class Stopping : public OneRank {};

// A drop of 1 from left to right, between sealed sides.
Case channel(int cells, double datum, const Formula& k = {}) {
  Case problem{.grid = {{cells}, {cells}}, .source = constant(0.0), .k = k};
  problem.boundaries[Side::bottom] = problem.boundaries[Side::top] = {BoundaryType::neumann};
  problem.walls[Side::left] = constant(datum + 1);
  problem.walls[Side::right] = constant(datum);
  return problem;
}

// The largest integral and the largest value, over all cells, of the magnitude of the response to
// a unit source in that cell.
Sensitivity greens_function_of(Case problem) {
  const auto& [x, y] = problem.grid;
  const int cells = x.cells * y.cells;
  problem.walls = {};
  problem.held = [](double, double) { return 0.0; };
  problem.points.clear();
  // The residual is weighted by each cell's volume over this.
  const double usual_volume =
      x.spacing() * y.spacing() * std::pow(unit_length(problem.coordinates, problem.radius), 2) *
      (problem.coordinates == Coordinates::axisymmetric ? 2 * std::numbers::pi * x.upper : 1);
  Sensitivity found{0.0, 0.0};
  for (int source = 0; source < cells; ++source) {
    const std::pair place{x.centre(source % x.cells), y.centre(source / x.cells)};
    problem.source = [=](double at_x, double at_y) { return std::pair{at_x, at_y} == place; };
    const DirectSolution response(problem);
    const auto volume = static_cast<double>(volume_of(problem, source % x.cells, source / x.cells));
    const double weight = volume / usual_volume;
    double total = 0.0;
    for (int cell = 0; cell < cells; ++cell) {
      const double u = std::abs(response.at(cell % x.cells, cell / x.cells));
      found.to_integral = std::max(found.to_integral, u / volume);
      total += u / weight;
    }
    found.to_largest = std::max(found.to_largest, total);
  }
  return found;
}

// The direct solver has a bound of its own.
void expect_bounds_on_the_greens_function(const Case& open) {
  const Sensitivity exact = greens_function_of(open);
  for (const Case& problem : iterated_and_direct(open)) {
    SCOPED_TRACE(problem.description());
    const Sensitivity bound =
        Prepared(alone(), problem, plain_distribution(problem)).solver->sensitivity();
    EXPECT_LE(exact.to_integral, bound.to_integral * (1 + 1e-12));
    EXPECT_LE(exact.to_largest, bound.to_largest * (1 + 1e-12));
    if (!problem.varies() && problem.uniform_c == 0 && exact.to_integral > 0) {
      EXPECT_LT(bound.to_integral, 200 * exact.to_integral) << "so loose a bound costs iterations";
    }
  }
}

TEST_F(Stopping, TheSensitivityBoundsTheGreensFunction) {
  Random random(12);
  for (int trial = 0; trial < 400; ++trial) {
    Case problem = hard_case(random, 1, 7, trial >= 150 ? Extras::features : Extras::none);
    if (random.coin()) problem.k = {};
    expect_bounds_on_the_greens_function(problem);
  }
  for (int trial = 0; trial < 100; ++trial)
    expect_bounds_on_the_greens_function(hard_separable_case(random, 1, 7));
}

TEST_F(Stopping, TheSensitivityBoundsTheGreensFunctionOfUnequalCells) {
  Random random(27);
  for (int trial = 0; trial < 200; ++trial) {
    Case problem = hard_case(random, 1, 5, trial % 2 == 0 ? Extras::features : Extras::none);
    if (random.coin()) problem.k = {};
    reshape(random, trial % 3 == 0 ? 3 : 1e6, problem);
    expect_bounds_on_the_greens_function(problem);
  }
  for (int trial = 0; trial < 60; ++trial)
    expect_bounds_on_the_greens_function(reshaped_separable_case(random, 1, 5));
}

// Nearly all the resistance lies in the wall's own face.
TEST_F(Stopping, TheSensitivityAllowsForAWallWithAlmostNoArea) {
  for (const Boundary& wall : {Boundary{}, Boundary{BoundaryType::robin, 0.1}}) {
    Case wire{.grid = {{5, 1e-9, 1}, {4}}, .coordinates = Coordinates::axisymmetric};
    Case cap{.grid = {{4, 0, 360}, {5, -90, 90 - 1e-7}}, .coordinates = Coordinates::spherical};
    for (Case* problem : {&wire, &cap}) problem->boundaries.values.fill({BoundaryType::neumann});
    wire.boundaries[Side::left] = cap.boundaries[Side::top] = wall;
    expect_bounds_on_the_greens_function(wire);
    expect_bounds_on_the_greens_function(cap);
  }
}

TEST_F(Stopping, NeitherTheDatumNorTheGuessChangesTheAnswerOrTheWork) {
  const Formula barrier = [](double x, double) { return std::abs(x - 0.5) < 0.125 ? 0.01 : 1.0; };
  for (const SolverOptions& options : every_method()) {
    const bool varying = options.method == Method::cg || options.method == Method::direct;
    const double flow = varying ? 1 / (0.75 + 0.25 / 0.01) : 1.0;
    const auto iterations_at = [&](double datum, const Formula& guess) {
      Case problem = channel(32, datum, varying ? barrier : nullptr);
      problem.options = options;
      problem.initial = guess;
      SCOPED_TRACE(problem.description() + " at " + std::to_string(datum));
      const Solved solved(problem);
      EXPECT_EQ(name(solved.outcome.status), "converged");
      EXPECT_NEAR(solved.solver->flows().outflow[Side::left], -flow, 2e-6 * flow);
      EXPECT_NEAR(solved.solver->flows().outflow[Side::right], flow, 2e-6 * flow);
      return static_cast<double>(solved.outcome.iterations);
    };
    const double usual = iterations_at(0, {});
    for (const double datum : {-300.0, 1e6, 1e9}) {
      for (const Formula& guess : {Formula{}, constant(datum), constant(-1e12)}) {
        EXPECT_LE(iterations_at(datum, guess), 1.25 * usual + 1) << name(options.method) << datum;
      }
    }
  }
}

void expect_the_same_in_other_units(const Case& problem) {
  // Powers of two round alike. These change the units of u, and those of k and the flows.
  const auto times = [](const Formula& formula, double factor) -> Formula {
    if (!formula) return {};
    return [=](double x, double y) { return factor * formula(x, y); };
  };
  constexpr double of_u = 0x1p-70;
  constexpr double of_k = 0x1p100;
  Case scaled = problem;
  scaled.uniform_k *= of_k;
  scaled.k = times(problem.k, of_k);
  scaled.source = times(problem.source, of_k * of_u);
  scaled.initial = times(problem.initial, of_u);
  for (const Side edge : edges) {
    const bool holds_u = problem.boundaries[edge].type == BoundaryType::dirichlet;
    scaled.boundaries[edge].alpha *= of_k;
    scaled.walls[edge] = times(problem.walls[edge], holds_u ? of_u : of_k * of_u);
  }
  const Outcome expected = Solved(problem).outcome;
  const Outcome outcome = Solved(scaled).outcome;
  EXPECT_EQ(outcome.iterations, expected.iterations) << problem.description();
  EXPECT_EQ(outcome.accuracy, expected.accuracy) << problem.description();
}

TEST_F(Stopping, UnitsChangeNothing) {
  Random random(13);
  for (int trial = 0; trial < 20; ++trial)
    expect_the_same_in_other_units(iterated(hard_case(random, 4, 20)));
  for (int trial = 0; trial < 20; ++trial) {
    Case problem = hard_case(random, 4, 20);
    make_separable(random, random.one_of(both_directions), problem);
    for (const Case& each : iterated_and_direct(problem)) expect_the_same_in_other_units(each);
  }
}

TEST_F(Stopping, TheLastCheckIsOfTheAnswerEvenAfterRefinement) {
  const Formula k = [](double x, double) { return x < 0.5 ? 1.0 : 1e-9; };
  for (Case problem : iterated_and_direct(channel(16, 1e6, k))) {
    SCOPED_TRACE(problem.description());
    const Solved solved(problem);
    ASSERT_TRUE(solved.solver->state().fields.contains("base"));
    const double reported = solved.outcome.history.back().residual;
    EXPECT_EQ(reported, max_magnitude(alone(), solved.solver->residual()));

    // The wall's values cost a plain residual its last digits.
    problem.initial = [u = to_host(solved.u())](double x, double y) {
      return u.cells()(static_cast<int>(16 * x), static_cast<int>(16 * y));
    };
    problem.options.tolerance = 0;
    problem.options.max_iterations = 0;
    EXPECT_NEAR(Solved(problem).outcome.history.back().residual, reported, 1e-3 * reported);
  }
}

TEST_F(Stopping, FluxesKeepDigitsThatUHasNoRoomFor) {
  const Formula k = [](double x, double) { return x < 0.5 ? 1.0 : 1e-12; };
  for (const Case& problem : iterated_and_direct(channel(16, 100, k))) {
    SCOPED_TRACE(problem.description());
    const Solved solved(problem);
    const HostField flux = to_host(solved.solver->flux(Side::left));
    for (int i = 0; i <= 16; ++i) EXPECT_NEAR(flux.cells()(i, 7), 2e-12, 1e-16) << i;
  }
}

TEST_F(Stopping, OnlyARangeThatDoublesCannotShowIsCalledSpoilt) {
  for (const auto& [datum, spoilt] : {std::pair{1e9, false}, std::pair{1e14, true}}) {
    for (const Case& problem : iterated_and_direct(channel(20, datum))) {
      SCOPED_TRACE(problem.description());
      const Solved solved(problem);
      const Accuracy errors = DirectSolution(problem).errors_of(solved.u(), solved.solver->flows());
      EXPECT_TRUE(solved.done());
      EXPECT_EQ(solved.outcome.spoilt_by_roundoff, spoilt);
      EXPECT_EQ(errors.u > 1e-4, spoilt);
      EXPECT_LE(errors.u, solved.outcome.accuracy.u);
      EXPECT_LT(errors.flow, 1e-6);
    }
  }
}

// All that enters an island leaves it again, so its datum hangs on the last digits of b.
TEST_F(Stopping, RoundingTheSourceDoesNotShiftAnIslandBehindABarrier) {
  constexpr int cells = 300;
  const auto barriers = [](double x, double) {
    return (x > 0.4 && x < 0.6) || x > 0.8 ? 1e-12 : 1;
  };
  Case ring{.grid = {{cells}, {1}}, .k = barriers};
  ring.boundaries.values.fill({BoundaryType::periodic});
  ring.source = [](double x, double) {
    return x < 1.0 / cells ? 1.3 : x < 2.0 / cells ? -0.7 : 0.3;
  };

  Case fed = channel(cells, 0.0, barriers);
  fed.grid.y.cells = 1;
  fed.boundaries[Side::left] = {BoundaryType::neumann};
  fed.walls[Side::left] = constant(0.7 / cells);
  fed.source = [](double x, double) { return x > 1.0 / cells && x < 2.0 / cells ? -0.7 : 0; };

  for (const Case& island : {ring, fed}) {
    for (const Case& problem : iterated_and_direct(island)) {
      const Solved solved(problem);
      const Accuracy errors = DirectSolution(problem).errors_of(solved.u(), solved.solver->flows());
      EXPECT_TRUE(solved.outcome.solved() && !solved.outcome.spoilt_by_roundoff);
      EXPECT_LE(errors.u, 1e-6) << problem.description();
    }
  }
}

TEST_F(Stopping, AnAnswerThatIsFlatBySymmetryGetsNoWarning) {
  for (const int cells : {1, 2}) {
    for (const Case& problem : iterated_and_direct({.grid = {{cells}, {cells}}})) {
      const Solved solved(problem);
      EXPECT_EQ(solved.outcome.status, Status::converged);
      EXPECT_FALSE(solved.outcome.spoilt_by_roundoff);
      EXPECT_NEAR(to_host(solved.u()).cells()(0, 0), 1.0 / (8 * cells), 1e-8);
    }
  }
}

TEST_F(Stopping, FlowsThatUnderflowAreCalledSpoilt) {
  Case problem = channel(8, 0.0);
  problem.uniform_k = 1e-200;
  problem.walls[Side::left] = constant(1e-200);
  for (const Case& each : iterated_and_direct(problem)) {
    const Outcome outcome = Solved(each).outcome;
    EXPECT_TRUE(outcome.spoilt_by_roundoff);
    EXPECT_GE(outcome.accuracy.u, 1);
  }
}

TEST_F(Stopping, WallsAtOneLevelGiveThatLevelAtOnce) {
  Case problem = channel(20, 0.0, [](double x, double y) { return 1 + noise(x, y); });
  problem.walls[Side::left] = constant(293.15);
  problem.boundaries[Side::right] = {BoundaryType::robin, 0.7};
  problem.walls[Side::right] = constant(0.7 * 293.15);
  const Solved solved(problem);
  EXPECT_EQ(solved.outcome.status, Status::converged);
  EXPECT_EQ(solved.outcome.iterations, 0);
  EXPECT_FALSE(solved.outcome.spoilt_by_roundoff);
  EXPECT_DOUBLE_EQ(to_host(solved.u()).cells()(3, 4), 293.15);
}

TEST_F(Stopping, TheToleranceSetsTheAccuracyAndAnAbsoluteOneIsEnoughAlone) {
  Case problem = channel(24, 1000, [](double x, double y) { return std::pow(1e4, noise(x, y)); });
  const DirectSolution exact(problem);
  std::int64_t iterations = 0;
  for (const double tolerance : {1e-3, 1e-6, 1e-9, 1e-12}) {
    problem.options.tolerance = tolerance;
    const Solved solved(problem);
    EXPECT_LE(solved.outcome.accuracy.worst(), 100 * tolerance);
    EXPECT_LE(exact.errors_of(solved.u(), solved.solver->flows()).worst(), 100 * tolerance);
    EXPECT_GT(solved.outcome.iterations, std::exchange(iterations, solved.outcome.iterations));
  }
  problem.options.absolute_tolerance = 1e4;
  const Outcome outcome = Solved(problem).outcome;
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_GT(outcome.history.end()[-2].residual, 1e4);
  EXPECT_GT(outcome.accuracy.worst(), 1e-4);
  EXPECT_FALSE(outcome.spoilt_by_roundoff);
}

TEST_F(Stopping, TheOutflowsBalanceTheSourceTotal) {
  Random random(14);
  for (int trial = 0; trial < 40; ++trial) {
    for (const Case& problem : iterated_and_direct(random_case(random, 1, 100))) {
      const Solved solved(problem);
      const auto [left, right, bottom, top] = solved.solver->flows().outflow.values;
      EXPECT_NEAR(left + right + bottom + top, solved.outcome.source_total, 1e-6)
          << problem.description();
    }
  }
}

}  // namespace
}  // namespace halolab::testing
