#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>

#include "halolab/field/statistics.hpp"
#include "solver/support/features.hpp"
#include "solver/support/hard_case.hpp"
#include "solver/support/holes.hpp"
#include "solver/support/one_rank.hpp"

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

// Each number of ranks draws cases of its own, and the larger ones are slow on shared cores.
int trials(int on_few_ranks) { return world().size() > 4 ? on_few_ranks / 2 : on_few_ranks; }

std::array<std::uint64_t, 3> checksums_of(const mpi::Communicator& comm, PoissonSolver& solver) {
  return {checksum(comm, solver.solution()), checksum(comm, solver.flux(Side::left)),
          checksum(comm, solver.flux(Side::bottom))};
}

void expect_as_on_the_root(const Outcome& outcome, const Flows& flows) {
  const std::string mine =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {}", name(outcome.status), outcome.iterations,
                  outcome.history.back().residual, outcome.mean_removed, outcome.accuracy.u,
                  outcome.accuracy.flow, outcome.source_total, flows.outflow.values, flows.parts,
                  flows.regions, flows.reaction_total);
  std::string of_root = mine;
  world().broadcast(of_root);
  EXPECT_EQ(mine, of_root);
}

// The ranks share cores, so only one of them repeats each solve alone.
bool is_my_turn() {
  static int turns = 0;
  return turns++ % world().size() == world().rank();
}

void expect_same_bits(const Case& problem, const Distribution& distribution) {
  SCOPED_TRACE(description_of(problem, distribution));
  Prepared parallel(world(), problem, distribution);
  const Outcome outcome = parallel.solve();
  const auto checksums = checksums_of(world(), *parallel.solver);
  const Flows flows = parallel.solver->flows();
  expect_as_on_the_root(outcome, flows);
  if (!is_my_turn()) return;

  Solved serial(problem);
  EXPECT_EQ(outcome.status, serial.outcome.status);
  EXPECT_EQ(outcome.history, serial.outcome.history);
  EXPECT_EQ(outcome.mean_removed, serial.outcome.mean_removed);
  EXPECT_EQ(outcome.accuracy, serial.outcome.accuracy);
  EXPECT_EQ(outcome.source_total, serial.outcome.source_total);
  EXPECT_EQ(checksums, checksums_of(alone(), *serial.solver));
  const Flows expected = serial.solver->flows();
  EXPECT_EQ(
      std::tie(flows.outflow.values, flows.parts, flows.regions, flows.reaction_total),
      std::tie(expected.outflow.values, expected.parts, expected.regions, expected.reaction_total));
}

TEST(SameBits, OnAnyTilesHaloModePackingAndCorners) {
  Random random(7 + world().size());
  for (int trial = 0; trial < trials(16); ++trial) {
    for (const SolverOptions& options : every_method()) {
      const Case problem = case_with(random, options, trial % 4 == 0 ? 160 : 40);
      expect_same_bits(problem, random_distribution(random, problem, world().size()));
    }
  }
}

// Wide enough for several strips of Jacobi, and for coarse levels to gather in more than one step.
TEST(SameBits, OnALongGrid) {
  Random random(8);
  for (const SolverOptions& options : every_method()) {
    Case problem = case_with(random, options, 40);
    problem.grid.x = {random.between(2100, 2200), 0.0, 50.0};
    expect_same_bits(problem, plain_distribution(problem, world().size()));
  }
}

// The saved fields of a solve on one rank hold every tile. Returns whether it had been refined.
bool expect_same_bits_across_a_stop(const Case& problem, Random& random) {
  const Distribution distribution = random_distribution(random, problem, world().size());
  SCOPED_TRACE(description_of(problem, distribution));
  const Solved unbroken(problem);
  if (unbroken.outcome.iterations == 0) return false;

  Case cut_short = problem;
  const int stop = random.between(0, static_cast<int>(unbroken.outcome.iterations) - 1);
  // A limit brings a check of its own, which may already pass.
  const bool by_limit = random.coin() && (!unbroken.done() || problem.options.check_every == 1);
  if (by_limit) cut_short.options.max_iterations = stop;
  Prepared before(alone(), cut_short, plain_distribution(problem));
  const auto until_stop = [&](const Progress& now) { return by_limit || now.iterations < stop; };
  if (before.solve(until_stop).solved()) return false;

  Prepared after(world(), problem, distribution);
  const SolverState state = before.solver->state();
  const Outcome outcome = after.solver->resume(after.forcing, state);
  EXPECT_EQ(outcome.history, unbroken.outcome.history);
  EXPECT_EQ(outcome.accuracy, unbroken.outcome.accuracy);
  EXPECT_EQ(checksum(world(), after.solver->solution()), checksum(alone(), unbroken.u()));
  EXPECT_EQ(after.solver->flows().outflow.values, unbroken.solver->flows().outflow.values);
  return state.fields.contains("base");
}

TEST(SameBits, AcrossAStopAndAChangeOfDecomposition) {
  Random random(9);
  for (int trial = 0; trial < 4; ++trial) {
    for (const SolverOptions& options : every_method()) {
      expect_same_bits_across_a_stop(case_with(random, options, 40), random);
    }
  }
}

// Coarse cells then hold many unknowns, and pockets span tiles. Cuts fall anywhere.
TEST(SameBits, OnRoughMediaAndAmongHoles) {
  Random random(13 + world().size());
  for (int trial = 0; trial < trials(30); ++trial) {
    const SolverOptions options =
        trial % 3 == 0 ? random.one_of(every_method()) : SolverOptions{.method = Method::cg};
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
    for (const SolverOptions& options : every_method()) {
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
    for (const SolverOptions& options : every_method()) {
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
