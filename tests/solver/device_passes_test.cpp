// The GPU's kernels run on any back end, so on a CPU they and the wavefronts check each other.
#include <gtest/gtest.h>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/multigrid/coarse_level.hpp"
#include "halolab/solver/pipeline/pass.hpp"
#include "solver/one_rank.hpp"

namespace halolab::testing {
namespace {

// Cut anywhere, so that tiles start on odd cells too.
Distribution with_room_for_teams(Random& random, const Case& problem) {
  while (true) {
    const Decomposition tiles = random_distribution(random, problem, world().size()).decomposition;
    if (tiles.narrowest() >= team_rings) return {tiles, team_rings, {}};
  }
}

void expect_passes_to_agree(Random& random, const Case& problem, const Geometry& geometry) {
  Level level(world(), geometry, with_room_for_teams(random, problem), Corners::with);
  const auto field = [&](const Formula& formula) {
    Field made = field_of(formula, problem.grid, level.tile(), level.halo());
    level.exchange(made);
    return made;
  };
  level.set_operator(problem.k ? varying_operator(geometry, field(problem.k))
                               : Operator(geometry, level.tile(), level.halo(), 2.0));
  CoarseLevel coarse(level, Prolongation::linear, 2.0);
  const Field& coarse_u = coarse.system().u;
  const Field& coarse_b = coarse.system().b;
  copy(field_of(noise, problem.grid, coarse_u.tile(), 0), coarse_u, coarse_u.tile());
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
  // As with overlap, a pass may cover only part of the tile.
  const Box part = level.tile().grown(-random.between(0, 3));
  const auto results_of = [&](const auto& run) {
    fill(out, out.tile(), 0.0);
    fill(coarse_b, coarse_b.tile(), 0.0);
    run();
    return std::pair{checksum(alone(), out), checksum(alone(), coarse_b)};
  };
  EXPECT_EQ(results_of([&] { red_black_teams(level.op(), pass, part); }),
            results_of([&] { red_black_wavefront(level.op(), pass, part); }));
  EXPECT_EQ(results_of([&] { jacobi_kernel(level.op(), pass, 0.8, part); }),
            results_of([&] { jacobi_wavefront(level.op(), pass, 1, 0.8, part); }));
}

TEST(DevicePasses, GiveTheBitsOfTheWavefrontsOnAnyTile) {
  if (!std::is_same_v<Memory, Kokkos::HostSpace>) {
    GTEST_SKIP() << "the wavefronts cannot read a GPU's memory";
  }
  Random random(9 + world().size());
  for (int trial = 0; trial < (world().size() == 1 ? 60 : 20); ++trial) {
    const Case problem = random_case(random, (1 + world().size()) * team_rings, 170);
    const Geometry geometry = finest_geometry(problem.grid, problem.boundaries);
    if (geometry.has_odd_ring()) continue;
    SCOPED_TRACE(problem.description());
    expect_passes_to_agree(random, problem, geometry);
  }
}

}  // namespace
}  // namespace halolab::testing
