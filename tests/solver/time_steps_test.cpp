// Implicit steps in time, whose guess is nearly right and whose datum may dwarf their range.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "halolab/field/for_each_cell.hpp"
#include "solver/support/direct_solution.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

class TimeSteps : public OneRank {};

Case sealed_plate(const Grid& grid, double c, const SolverOptions& options = {}) {
  Case problem{.grid = grid, .options = options, .uniform_c = c};
  problem.boundaries.values.fill({BoundaryType::neumann});
  return problem;
}

void take_step(Prepared& plate, double c) {
  PoissonSolver& solver = *plate.solver;
  const Cells u = solver.guess().cells();
  store_terms(
      solver.guess().tile(), KOKKOS_LAMBDA(int i, int j) { return c * u(i, j); },
      solver.source().cells());
  const Outcome outcome = plate.solve();
  ASSERT_TRUE(outcome.solved() && !outcome.spoilt_by_roundoff);
  copy(solver.solution(), solver.guess(), solver.guess().tile());
}

// A cosine is an eigenvector of the discrete operator.
void expect_exact_decay(const SolverOptions& options, double datum, double dt) {
  constexpr int cells = 12;
  constexpr int steps = 1000;
  const auto wave = [](double x) { return std::cos(std::numbers::pi * x); };
  Case problem = sealed_plate({{cells}, {2, 0, 2.0 / cells}}, 1 / dt, options);
  problem.initial = [=](double x, double) { return datum + wave(x); };
  Prepared plate(alone(), problem, plain_distribution(problem));
  for (int step = 0; step < steps; ++step) ASSERT_NO_FATAL_FAILURE(take_step(plate, 1 / dt));

  const double rate = (2 - 2 * wave(1.0 / cells)) * cells * cells;
  const double amplitude = std::pow(1 + rate * dt, -steps);
  const HostField u = to_host(plate.solver->guess());
  for (int i = 0; i < cells; ++i) {
    EXPECT_NEAR(u.cells()(i, 1) - datum, amplitude * wave(problem.grid.x.centre(i)),
                0.01 * (1 - amplitude));
  }
}

TEST_F(TimeSteps, AThousandDecayAtTheExactRateWithEveryMethodAndTolerance) {
  for (SolverOptions options : every_method()) {
    for (const double tolerance : {1e-4, 1e-6, 1e-8, 1e-10}) {
      options.tolerance = tolerance;
      for (const double datum : {0.0, 300.0}) {
        for (const double dt : {5e-4, 1e-9}) {
          SCOPED_TRACE(fmt::format("{} with {}, tolerance {}, datum {}, dt {}",
                                   name(options.method), name(options.preconditioner), tolerance,
                                   datum, dt));
          expect_exact_decay(options, datum, dt);
        }
      }
    }
  }
}

// The rows that a sample of u would look at are flat, and so may be the whole guess.
TEST_F(TimeSteps, ANarrowSpotOnADatumIsRightToItsOwnRange) {
  for (const double height : {1e-2, 1e-5, 1e-6}) {
    const Formula before = [=](double x, double y) {
      return 300 + height * std::exp(-(std::pow(x - 12, 2) + std::pow(y - 96, 2)) / 18);
    };
    Case problem = sealed_plate({{24, 0, 24}, {200, 0, 200}}, 1.5);
    problem.source = [=](double x, double y) { return 1.5 * before(x, y); };
    const DirectSolution exact(problem);
    for (const Formula& guess : {before, Formula([](double, double) { return 300.0; })}) {
      problem.initial = guess;
      for (const Case& each : iterated_and_direct(problem)) {
        SCOPED_TRACE(each.description());
        const Solved solved(each);
        const double error = exact.errors_of(solved.u(), solved.solver->flows()).u;
        EXPECT_EQ(solved.outcome.status, Status::converged);
        EXPECT_LE(error, std::min(solved.outcome.accuracy.u, 1e-6)) << height;
      }
    }
  }
}

TEST_F(TimeSteps, AGuessThatOnlyRoundOffCouldImproveIsConverged) {
  for (const SolverOptions& options : every_method()) {
    Case problem = sealed_plate({{12}, {9}}, 30.0, options);
    problem.source = [](double x, double y) { return 9000 + x * y; };
    problem.initial = [exact = DirectSolution(problem)](double x, double y) {
      return exact.at(static_cast<int>(12 * x), static_cast<int>(9 * y));
    };
    const Outcome outcome = Solved(problem).outcome;
    EXPECT_EQ(name(outcome.status), "converged") << problem.description();
    EXPECT_FALSE(outcome.spoilt_by_roundoff);
  }
}

TEST_F(TimeSteps, AnAbsoluteToleranceStillEndsASolveAtItsGuess) {
  const Case plate = sealed_plate({{8}, {8}}, 1.0, {.absolute_tolerance = 1e-3});
  for (Case problem : iterated_and_direct(plate)) {
    problem.initial = [](double x, double) { return 1 + 1e-6 * x; };
    EXPECT_EQ(Solved(problem).outcome.iterations, 0);
    problem.options.absolute_tolerance = 0;
    EXPECT_GT(Solved(problem).outcome.iterations, 0);
  }
}

}  // namespace
}  // namespace halolab::testing
