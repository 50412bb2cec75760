#include "solver/support/same_bits.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "solver/support/features.hpp"
#include "solver/support/hard_case.hpp"
#include "solver/support/holes.hpp"
#include "solver/support/reshaping.hpp"

namespace halolab::testing {
namespace {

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

TEST(SameBits, OnAnyTilesHaloModePackingAndCorners) {
  Random random(7 + world().size());
  for (int trial = 0; trial < trials(16); ++trial) {
    for (const SolverOptions& options : iterative_methods()) {
      const Case problem = case_with(random, options, trial % 4 == 0 ? 160 : 40);
      expect_same_bits(problem, random_distribution(random, problem, world().size()));
    }
  }
}

// Wide enough for several strips of Jacobi, and for coarse levels to gather in more than one step.
TEST(SameBits, OnALongGrid) {
  Random random(8);
  for (const SolverOptions& options : iterative_methods()) {
    Case problem = case_with(random, options, 40);
    problem.grid.x = {random.between(2100, 2200), 0.0, 50.0};
    expect_same_bits(problem, plain_distribution(problem, world().size()));
  }
}

TEST(SameBits, AcrossAStopAndAChangeOfDecomposition) {
  Random random(9);
  for (int trial = 0; trial < 4; ++trial) {
    for (const SolverOptions& options : iterative_methods()) {
      expect_same_bits_across_a_stop(case_with(random, options, 40), random);
    }
  }
}

// Coarse cells then hold many unknowns, and pockets span tiles. Cuts fall anywhere.
TEST(SameBits, OnRoughMediaAndAmongHoles) {
  Random random(13 + world().size());
  for (int trial = 0; trial < trials(30); ++trial) {
    const SolverOptions options =
        trial % 3 == 0 ? random.one_of(iterative_methods()) : SolverOptions{.method = Method::cg};
    Case problem = case_with(random, options, trial % 5 == 0 ? 140 : 24);
    if (trial % 4 == 0) problem.boundaries.values.fill({BoundaryType::periodic});
    problem.k = [](double x, double y) { return std::pow(1e6, noise(x, y)); };
    if (random.coin()) add_holes(random, problem);
    expect_same_bits(problem, random_distribution(random, problem, world().size()));
    expect_same_bits_across_a_stop(problem, random);
  }
}

TEST(SameBits, WithRegionsPartsReactionAndAnAxis) {
  Random random(17 + world().size());
  for (int trial = 0; trial < trials(8); ++trial) {
    for (const SolverOptions& options : iterative_methods()) {
      Case problem = case_with(random, options, trial % 4 == 0 ? 100 : 24);
      problem.grid.x.lower = random.coin() ? 0.0 : 0.1;
      add_features(random, {}, problem);
      if (trial % 3 == 0) add_holes(random, problem);
      add_point(random, 2.0, problem);
      expect_same_bits(problem, random_distribution(random, problem, world().size()));
      expect_same_bits_across_a_stop(problem, random);
    }
  }
}

TEST(SameBits, OnGradedCellsOnASphereAndWithKOnFaces) {
  Random random(27 + world().size());
  for (int trial = 0; trial < trials(6); ++trial) {
    for (const SolverOptions& options : iterative_methods()) {
      Case problem = case_with(random, options, trial == 0 ? 70 : 20);
      problem.grid.x.lower = 0.0;
      if (random.coin()) add_features(random, {}, problem);
      reshape(random, trial % 2 == 0 ? 10 : 1e6, problem);
      if (trial % 3 == 1) add_holes(random, problem);
      add_point(random, 2.0, problem);
      expect_same_bits(problem, random_distribution(random, problem, world().size()));
      expect_same_bits_across_a_stop(problem, random);
    }
  }
}

TEST(SameBits, OnTilesOfOneCell) {
  if (world().size() == 1) GTEST_SKIP();
  Random random(14);
  for (const Tiling& tiling :
       tilings(world().size(), world().size(), world().size(), false, false)) {
    for (int trial = 0; trial < 6; ++trial) {
      Case problem = case_with(random, {.method = Method::cg}, 8);
      problem.grid.x.cells = tiling.px;
      problem.grid.y.cells = tiling.py;
      problem.k = [](double x, double y) { return std::pow(100, noise(x, y)); };
      const Decomposition tiles{
          Partition::even(tiling.px, tiling.px, periodic_x(problem.boundaries)),
          Partition::even(tiling.py, tiling.py, periodic_y(problem.boundaries))};
      expect_same_bits(problem, {tiles, 1, {}});
    }
  }
}

// Hard problems, solved to their end, meet every turn of the stopping rule.
TEST(SameBits, ThroughRefinementToTheEnd) {
  Random random(11 + world().size());
  int stopped_while_refined = 0;
  for (int trial = 0; trial < 8; ++trial) {
    for (const SolverOptions& options : iterative_methods()) {
      Case problem = hard_case(random, 8, 12);
      problem.options = options;
      problem.options.tolerance = 1e-12;
      const bool sweeps = options.method == Method::jacobi || options.method == Method::sor;
      problem.options.max_iterations = sweeps ? 600 : 40;
      problem.options.check_every = sweeps ? 30 : 1;
      expect_same_bits(problem, random_distribution(random, problem, world().size()));
      stopped_while_refined += expect_same_bits_across_a_stop(problem, random);
    }
  }
  EXPECT_GT(stopped_while_refined, 0);
}

}  // namespace
}  // namespace halolab::testing
