#include "halolab/solver/cost.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

struct Counts {
  double exchanges;
  double reductions;
};

Counts counts_of(Case problem, Distribution distribution, int iterations) {
  std::int64_t exchanges = 0;
  distribution.exchange.count = &exchanges;
  problem.options.max_iterations = iterations;
  Prepared prepared(world(), problem, distribution);
  Timeline& timeline = world().timeline();
  timeline.start(1'000'000);
  prepared.solve();
  timeline.stop();
  const auto reduces = [](const Timeline::Span& span) { return span.activity == Activity::reduce; };
  return {static_cast<double>(exchanges),
          static_cast<double>(
              std::count_if(timeline.spans().begin(), timeline.spans().end(), reduces))};
}

// The difference between a short solve and a long one leaves out the start and the end.
void expect_counts_of_a_real_iteration(const Case& problem, int halo) {
  SCOPED_TRACE(fmt::format("{}, halo {}", problem.description(), halo));
  Distribution distribution = plain_distribution(problem, world().size());
  distribution.halo = halo;
  const int some = problem.method().check_every == 1 ? 2 : 128;
  const Counts shorter = counts_of(problem, distribution, some);
  const Counts longer = counts_of(problem, distribution, 2 * some);
  double real_exchanges = (longer.exchanges - shorter.exchanges) / some;
  // A direct solve usually ends after its first iteration, which needs no residual to start from.
  if (problem.options.method == Method::direct) {
    real_exchanges = counts_of(problem, distribution, 1).exchanges;
    real_exchanges -= counts_of(problem, distribution, 0).exchanges;
  }

  const IterationWork work =
      work_of_iteration(problem.method(), problem.options,
                        finest_geometry(problem.grid, problem.boundaries), distribution);
  double exchanges = 0.0;
  for (const LevelWork& level : work.levels) exchanges += level.exchanges;
  if (!world().is_root()) return;
  EXPECT_NEAR(real_exchanges, exchanges, 0.05 * exchanges);
  EXPECT_NEAR((longer.reductions - shorter.reductions) / some, work.reductions,
              0.05 * work.reductions);
}

Case fixed_count_case(const SolverOptions& options) {
  Case problem{.grid = {{256}, {192}}, .source = noise, .options = options};
  problem.options.tolerance = 0;
  return problem;
}

double gentle_k(double x, double y) { return 1 + x * y; }

TEST(IterationWork, HasTheExchangesAndReductionsOfARealIteration) {
  if (world().size() != 2) GTEST_SKIP();
  for (const SolverOptions& options : every_method()) {
    Case problem = fixed_count_case(options);
    for (const int halo : {1, 4, 10}) expect_counts_of_a_real_iteration(problem, halo);
    problem.k = gentle_k;
    if (options.method != Method::direct) expect_counts_of_a_real_iteration(problem, 1);
  }
}

TEST(IterationWork, HasTheExchangesThatTheSeamsOfOddRingsAdd) {
  if (world().size() != 2) GTEST_SKIP();
  for (const Method method : {Method::sor, Method::multigrid}) {
    Case problem = fixed_count_case({.method = method});
    problem.grid = {{257}, {191}};
    problem.boundaries.values.fill({BoundaryType::periodic});
    for (const int halo : {1, 4, 10}) expect_counts_of_a_real_iteration(problem, halo);
  }
}

// So small a grid has no coarse level that is shared.
TEST(IterationWork, CgTakesAtMostThreeReductionsAnIterationOnTheFinestLevel) {
  for (const BoundaryType type : {BoundaryType::dirichlet, BoundaryType::neumann}) {
    for (const Formula& k : {Formula{}, Formula{gentle_k}}) {
      Case problem = fixed_count_case({.method = Method::cg});
      problem.grid = {{40}, {40}};
      problem.boundaries.values.fill({type});
      problem.k = k;
      const Distribution distribution = plain_distribution(problem, world().size());
      const double more = counts_of(problem, distribution, 6).reductions -
                          counts_of(problem, distribution, 2).reductions;
      EXPECT_LE(more / 4, 3) << problem.description();
      EXPECT_GE(more / 4, 2);
    }
  }
}

}  // namespace
}  // namespace halolab::testing
