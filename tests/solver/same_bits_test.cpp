#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "halolab/field/statistics.hpp"
#include "solver/one_rank.hpp"

namespace halolab::testing {
namespace {

std::string description_of(const Case& problem, const Distribution& distribution) {
  const Decomposition& tiles = distribution.decomposition;
  return fmt::format("{}; {} x {} tiles, halo {}, {}", problem.description(), tiles.x.tiles(),
                     tiles.y.tiles(), distribution.halo, name(distribution.exchange.mode));
}

Case case_with(Random& random, const SolverOptions& options, int most_cells) {
  Case problem = random_case(random, 8, most_cells);
  if (random.between(0, 3) == 0) problem.grid.y.upper = 1 + std::pow(10.0, random.real(-1.5, 1.5));
  problem.options = options;
  const bool cycles = options.method != Method::jacobi && options.method != Method::sor &&
                      options.preconditioner == Preconditioner::multigrid;
  problem.options.max_iterations = cycles ? 3 : 37;
  problem.options.check_every = cycles ? 1 : 20;
  return problem;
}

void expect_same_bits(const Case& problem, const Distribution& distribution) {
  SCOPED_TRACE(description_of(problem, distribution));
  Solved serial(problem);
  Prepared parallel(world(), problem, distribution);
  const Outcome outcome = parallel.solve();
  EXPECT_EQ(outcome.history, serial.outcome.history);
  EXPECT_EQ(outcome.mean_removed, serial.outcome.mean_removed);
  EXPECT_EQ(checksum(world(), parallel.solver->solution()), checksum(alone(), serial.u()));
  EXPECT_EQ(parallel.solver->outflow(parallel.walls).values,
            serial.solver->outflow(serial.walls).values);
}

TEST(SameBits, OnAnyTilesHaloModeAndPacking) {
  Random random(7 + world().size());
  for (int trial = 0; trial < 16; ++trial) {
    for (const SolverOptions& options : every_method()) {
      const Case problem = case_with(random, options, trial % 4 == 0 ? 160 : 40);
      expect_same_bits(problem, random_distribution(random, problem, world().size()));
    }
  }
}

// Wide enough for several strips, and for coarse levels to gather in more than one step.
TEST(SameBits, OnALongGrid) {
  Random random(8);
  for (const SolverOptions& options : every_method()) {
    Case problem = case_with(random, options, 40);
    problem.grid.x = {random.between(2100, 2200), 0.0, 50.0};
    expect_same_bits(problem, plain_distribution(problem, world().size()));
  }
}

// The saved fields of a solve on one rank hold every tile.
TEST(SameBits, AcrossAStopAndAChangeOfDecomposition) {
  Random random(9);
  for (int trial = 0; trial < 4; ++trial) {
    for (const SolverOptions& options : every_method()) {
      const Case problem = case_with(random, options, 40);
      const Distribution distribution = random_distribution(random, problem, world().size());
      SCOPED_TRACE(description_of(problem, distribution));
      const Solved unbroken(problem);

      Case cut_short = problem;
      const int stop = random.between(0, static_cast<int>(*problem.options.max_iterations) - 1);
      const bool by_limit = random.coin();
      if (by_limit) cut_short.options.max_iterations = stop;
      Prepared before(alone(), cut_short, plain_distribution(problem));
      before.solve([&](const Progress& now) { return by_limit || now.iterations < stop; });

      Prepared after(world(), problem, distribution);
      const Outcome outcome = after.solver->resume(after.walls, before.solver->state());
      EXPECT_EQ(outcome.history, unbroken.outcome.history);
      EXPECT_EQ(checksum(world(), after.solver->solution()), checksum(alone(), unbroken.u()));
    }
  }
}

}  // namespace
}  // namespace halolab::testing
