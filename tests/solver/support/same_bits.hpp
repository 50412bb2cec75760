#pragma once

#include <fmt/ranges.h>

#include "halolab/field/statistics.hpp"
#include "solver/support/one_rank.hpp"

// Holds a solve on all the ranks against the same solve on one.
namespace halolab::testing {

inline std::string description_of(const Case& problem, const Distribution& distribution) {
  const Decomposition& tiles = distribution.decomposition;
  return fmt::format("{}; {} x {} tiles, halo {}, {}", problem.description(), tiles.x.tiles(),
                     tiles.y.tiles(), distribution.halo, name(distribution.exchange.mode));
}

// Each number of ranks draws cases of its own, and the larger ones are slow on shared cores.
inline int trials(int on_few_ranks) { return world().size() > 4 ? on_few_ranks / 2 : on_few_ranks; }

inline std::array<std::uint64_t, 3> checksums_of(const mpi::Communicator& comm,
                                                 PoissonSolver& solver) {
  return {checksum(comm, solver.solution()), checksum(comm, solver.flux(Side::left)),
          checksum(comm, solver.flux(Side::bottom))};
}

inline void expect_as_on_the_root(const Outcome& outcome, const Flows& flows) {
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
inline bool is_my_turn() {
  static int turns = 0;
  return turns++ % world().size() == world().rank();
}

inline void expect_same_bits(const Case& problem, const Distribution& distribution) {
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

// The saved fields of a solve on one rank hold every tile. The stop falls among so many last
// iterations. Returns whether it had been refined.
inline bool expect_same_bits_across_a_stop(const Case& problem, Random& random,
                                           int last = 1'000'000) {
  const Distribution distribution = random_distribution(random, problem, world().size());
  SCOPED_TRACE(description_of(problem, distribution));
  const Solved unbroken(problem);
  if (unbroken.outcome.iterations == 0) return false;

  Case cut_short = problem;
  const auto end = static_cast<int>(unbroken.outcome.iterations);
  const int stop = random.between(std::max(end - last, 0), end - 1);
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

}  // namespace halolab::testing
