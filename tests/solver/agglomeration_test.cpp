#include <fmt/core.h>
#include <gtest/gtest.h>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/methods/geometric/hierarchy.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

// How often multigrid moves to fewer ranks, as the rank that is left at the end sees it.
int agglomerations(const Case& problem, Distribution distribution) {
  distribution.exchange = {};
  const Geometry geometry = finest_geometry(problem.grid, problem.boundaries);
  Level finest(world(), geometry, distribution, Ghosts::with_corners);
  finest.set_operator({geometry, finest.tile(), finest.halo(), {1.0}});
  System unused;
  GeometricHierarchy hierarchy(finest, unused);
  int count = 0;
  int tiles = world().size();
  for (const TimedLevel* level : hierarchy.coarse_levels()) {
    const Decomposition& coarse = level->tiles();
    const int fewer = coarse.x.tiles() * coarse.y.tiles();
    count += std::exchange(tiles, fewer) > fewer ? 1 : 0;
  }
  return count;
}

// Stretched cells coarsen one direction at a time, so the directions agglomerate on different
// levels, and several levels are left to the same few ranks.
Case stretched_case(Random& random, const SolverOptions& options) {
  Case problem = random_case(random, 250, 300);
  problem.grid.x = {problem.grid.x.cells, 0.0, 1.0};
  problem.grid.y = {problem.grid.y.cells, 0.0, random.one_of(std::array{0.125, 0.25, 4.0, 8.0})};
  if (!on_host) problem.grid.x.cells *= 4;  // a GPU merges tiles sooner
  problem.options = options;
  problem.options.max_iterations = 2;
  problem.options.check_every = 1;
  return problem;
}

class EverySafeMode : public ::testing::TestWithParam<Mode> {};

TEST_P(EverySafeMode, GivesTheBitsOfOneRankWhereMultigridAgglomeratesTwice) {
  if (world().size() < 4) GTEST_SKIP() << "too few ranks to agglomerate twice";
  Random random(100 * world().size() + static_cast<int>(GetParam()));
  for (const SolverOptions& options : iterative_methods()) {
    Case problem;
    Distribution distribution;
    int draws = 0;
    do {
      ASSERT_LT(++draws, 50) << "these grids hardly ever agglomerate twice";
      problem = stretched_case(random, options);
      distribution = random_distribution(random, problem, world().size());
    } while (agglomerations(problem, distribution) < 2);
    distribution.exchange.mode = GetParam();
    SCOPED_TRACE(fmt::format("{}; {} x {} tiles, halo {}", problem.description(),
                             distribution.decomposition.x.tiles(),
                             distribution.decomposition.y.tiles(), distribution.halo));

    Prepared parallel(world(), problem, distribution);
    const Outcome outcome = parallel.solve();
    const std::uint64_t bits = checksum(world(), parallel.solver->solution());
    if (!world().is_root()) continue;
    const Solved serial(problem);
    EXPECT_EQ(outcome.history, serial.outcome.history);
    EXPECT_EQ(bits, checksum(alone(), serial.u()));
  }
}

TEST_P(EverySafeMode, GivesTheBitsOfOneRankOnAggregationLevels) {
  if (world().size() == 1 || world().size() > 4) GTEST_SKIP() << "two to four ranks show it all";
  Random random(world().size() + static_cast<int>(GetParam()));
  Case problem = random_case(random, 100, 140);
  problem.k = [](double x, double y) { return std::pow(1e6, noise(x, y)); };
  problem.options.max_iterations = 2;
  Distribution distribution = random_distribution(random, problem, world().size());
  distribution.exchange.mode = GetParam();
  Prepared parallel(world(), problem, distribution);
  const Outcome outcome = parallel.solve();
  const Solved serial(problem);
  EXPECT_EQ(outcome.history, serial.outcome.history);
  EXPECT_EQ(checksum(world(), parallel.solver->solution()), checksum(alone(), serial.u()));
}

std::vector<Mode> safe_modes() {
  std::vector<Mode> modes = all_modes();
  std::erase_if(modes, [](Mode mode) { return !is_safe(mode); });
  return modes;
}

INSTANTIATE_TEST_SUITE_P(Agglomeration, EverySafeMode, ::testing::ValuesIn(safe_modes()),
                         [](const auto& test) {
                           std::string text(name(test.param));
                           std::replace(text.begin(), text.end(), '-', '_');
                           return text;
                         });

}  // namespace
}  // namespace halolab::testing
