// The GPU's kernels run on any back end, so on a CPU they and the wavefronts check each other.
#include <gtest/gtest.h>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/multigrid/coarse_level.hpp"
#include "halolab/solver/pipeline/pass.hpp"
#include "solver/one_rank.hpp"

namespace halolab::testing {
namespace {

class DevicePasses : public OneRank {};

TEST_F(DevicePasses, GiveTheBitsOfTheWavefronts) {
  if (!on_host) GTEST_SKIP() << "the wavefronts cannot read a GPU's memory";
  Random random(10);
  for (int trial = 0; trial < 60; ++trial) {
    Case problem = random_case(random, 2 * team_rings, 170);
    problem.options.method = Method::multigrid;
    const Geometry geometry = finest_geometry(problem.grid, problem.boundaries);
    if (geometry.has_odd_ring()) continue;
    SCOPED_TRACE(problem.description());
    Level level(alone(), geometry, plain_distribution(problem), Corners::with);
    const auto field = [&](const Formula& formula) {
      Field made = field_of(formula, problem.grid, level.tile(), level.halo());
      level.exchange(made);
      return made;
    };
    level.set_operator(problem.k ? varying_operator(geometry, field(problem.k))
                                 : Operator(geometry, level.tile(), level.halo(), 2.0));
    CoarseLevel coarse(level, Prolongation::linear, 2.0);
    const Field& coarse_b = coarse.system().b;
    copy(field(noise), coarse.system().u, coarse.level().tile());
    coarse.return_correction();

    const Field u = field(noise);
    const Field b = field(problem.source);
    const Field out = field({});
    const RedBlackPass pass{
        {u.cells(), b.cells(), out.cells(), geometry.domain(), level.tile().grown(level.halo())},
        {.prolong = random.coin(),
         .half_sweeps = random.between(0, 8),
         .last_damping = 0.5,
         .restrict = true},
        random.coin(),
        {1.15},
        coarse.transfer(),
        geometry.x.cells};
    const auto results_of = [&](const auto& run) {
      fill(out, out.tile(), 0.0);
      fill(coarse_b, coarse_b.tile(), 0.0);
      run();
      return std::pair{checksum(alone(), out), checksum(alone(), coarse_b)};
    };
    EXPECT_EQ(results_of([&] { red_black_teams(level.op(), pass, level.tile()); }),
              results_of([&] { red_black_wavefront(level.op(), pass, level.tile()); }));
    EXPECT_EQ(results_of([&] { jacobi_kernel(level.op(), pass, 0.8, level.tile()); }),
              results_of([&] { jacobi_wavefront(level.op(), pass, 1, 0.8, level.tile()); }));
  }
}

}  // namespace
}  // namespace halolab::testing
