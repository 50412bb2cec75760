// The fast passes against the reference. The GPU's kernels run on any back end.
#include <gtest/gtest.h>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/assembly/assembly.hpp"
#include "halolab/solver/kernels/chain.hpp"
#include "halolab/solver/kernels/pipeline.hpp"
#include "halolab/solver/kernels/reference.hpp"
#include "halolab/solver/methods/geometric/coarse_level.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

// A level with sinks, a rough u, and if its operator is uniform a correction on the level below.
struct Bench {
  Bench(const mpi::Communicator& ranks, const Case& given, const Distribution& distribution)
      : problem(given),
        level(ranks, finest_geometry(problem.grid, problem.boundaries), distribution,
              Ghosts::with_corners),
        system{field(noise), field({}), field(problem.source)} {
    if (problem.k) {
      assemble(level, {problem.grid, problem.boundaries, {.field = field(problem.k)}});
      Couplings couplings = level.op().couplings();
      couplings.sink = make_field("sink", level.tile(), level.halo() + 1);
      copy(field(noise), couplings.sink, level.tile().grown(level.halo()));
      level.set_operator(Operator(couplings));
      return;
    }
    level.set_operator({level.geometry(), level.tile(), level.halo(), {2.0, 30.0}});
    coarse.emplace(level, level.op().medium());
    const Field& coarse_u = coarse->system().u;
    copy(field_of(noise, problem.grid, coarse_u.tile(), 0), coarse_u, coarse_u.tile());
    coarse->return_correction();
  }

  Field field(const Formula& formula) {
    Field made = field_of(formula, problem.grid, level.tile(), level.halo());
    level.exchange(made);
    return made;
  }
  Transfer transfer() const { return coarse ? coarse->transfer() : Transfer{}; }

  std::pair<std::uint64_t, std::uint64_t> checksums(const Stages& stages = {}) {
    const std::uint64_t of_u = checksum(level.comm(), system.u);
    if (!stages.restrict) return {of_u, 0};
    coarse->receive_residual();
    const bool gave_its_tile_away = coarse->level().tile().empty();
    return {of_u, checksum(level.comm(), gave_its_tile_away ? Field{} : coarse->system().b)};
  }

  const Case& problem;
  Level level;
  System system;
  std::optional<CoarseLevel> coarse;
};

Distribution textbook_distribution(const Case& problem) {
  return {plain_distribution(problem).decomposition, 1, {}};
}

Stages random_stages(Random& random, const Case& problem) {
  return {.prolong = !problem.k && random.coin(),
          .half_sweeps = random.between(0, 8),
          .first = random.coin() ? Colour::red : Colour::black,
          .omegas = {1.15, 0.9, 1.4, 1.0, 0.5, 1.2},
          .measure = true,
          .restrict = !problem.k && random.coin()};
}

// At least one of them is odd, and a CPU fuses stages across its seam.
void give_long_rings(Random& random, Case& problem) {
  problem.boundaries.values.fill({BoundaryType::periodic});
  problem.grid.x.cells = 2 * random.between(32, 50) + 1;
  problem.grid.y.cells = random.between(64, 100);
  if (random.coin()) std::swap(problem.grid.x.cells, problem.grid.y.cells);
}

// These are the wavefronts on a CPU, and the team kernels on a GPU or in a rehearsal of one.
void expect_bits_of_the_reference(Random& random, const Case& problem,
                                  const Distribution& distribution, const Stages& stages,
                                  bool from_zero) {
  SCOPED_TRACE(problem.description());
  Bench plain(alone(), problem, textbook_distribution(problem));
  Bench fast(world(), problem, distribution);
  if (from_zero) {
    for (const Bench* each : {&plain, &fast}) fill(each->system.u, each->system.u.storage(), 0.0);
    fast.system.u_is_zero = true;
  }
  const mpi::Located wanted =
      reference::run_stages(plain.level, plain.system, stages, plain.transfer());
  const mpi::Located found = world().max_location(
      run_stages(fast.level, fast.system, stages, fast.transfer()), problem.grid.cells());
  if (stages.measure) {
    EXPECT_EQ(std::pair(found.value, found.index), std::pair(wanted.value, wanted.index));
  }
  EXPECT_EQ(fast.checksums(stages), plain.checksums(stages));

  const int sweeps = random.between(1, 20);
  zero_around_tile(fast.system.spare);
  reference::run_jacobi(plain.level, plain.system, sweeps, 0.8);
  run_jacobi(fast.level, fast.system, sweeps, 0.8);
  EXPECT_EQ(fast.checksums(), plain.checksums());
}

TEST(Passes, GiveTheBitsOfTheReferenceOnAnyDecomposition) {
  Random random(9 + world().size());
  for (int trial = 0; trial < 40; ++trial) {
    Case problem = random_case(random, 8, trial % 4 == 0 ? 170 : 30);
    if (trial % 4 == 1) give_long_rings(random, problem);
    if (trial % 8 == 2) problem.grid.x.cells = 700 * world().size();  // measured in stretches
    const Distribution distribution = random_distribution(random, problem, world().size());
    const Stages stages = random_stages(random, problem);
    expect_bits_of_the_reference(random, problem, distribution, stages, random.coin());
  }
}

// The last tile is as narrow as the halo, and with an even halo it starts between two children.
TEST(Passes, ThatFillTheHaloOfAnOddRingGiveTheBitsOfTheReference) {
  if (world().size() != 2) GTEST_SKIP();
  Random random(2);
  Case problem{.grid = {{65}, {65}}, .source = noise};
  problem.boundaries.values.fill({BoundaryType::periodic});
  const Partition whole = Partition::even(65, 1, true);
  for (int halo = 2; halo <= 11; ++halo) {
    const Partition cut = Partition::of_widths({65 - halo, halo}, true);
    for (int half_sweeps = halo - 2; half_sweeps <= halo; ++half_sweeps) {
      for (const bool takes_residual : {false, true}) {
        const Decomposition tiles =
            random.coin() ? Decomposition{cut, whole} : Decomposition{whole, cut};
        const Stages stages{.prolong = true,
                            .half_sweeps = half_sweeps,
                            .measure = takes_residual,
                            .restrict = takes_residual};
        expect_bits_of_the_reference(random, problem, {tiles, halo, {}}, stages,
                                     /*from_zero=*/false);
      }
    }
  }
}

// A pass takes strips only if it does not overwrite u: from zero, or with overlap.
TEST(Passes, InSeveralStripsGiveTheBitsOfTheReference) {
  if (world().size() > 2) GTEST_SKIP() << "more ranks would only make the tiles narrower";
  Random random(world().size());
  for (int trial = 0; trial < 12; ++trial) {
    Case problem = random_case(random, 8, 14);
    problem.grid.x.cells = random.between(4100, 8400) * world().size();
    Distribution distribution = plain_distribution(problem, world().size());
    distribution.halo = std::min(distribution.decomposition.narrowest(), 10);
    const bool from_zero = trial % 2 == 0;
    distribution.exchange.mode = from_zero ? Mode::nonblocking : Mode::overlap;
    expect_bits_of_the_reference(random, problem, distribution, random_stages(random, problem),
                                 from_zero);
  }
}

// The last grid is wide enough for several strips.
TEST(Passes, InAChainGiveTheBitsOfTheReferenceOnAnyDecomposition) {
  Random random(10 + world().size());
  for (int trial = 0; trial <= 20; ++trial) {
    Case problem = random_case(random, 8, trial % 4 == 1 ? 170 : 30);
    if (trial == 20) problem.grid.x.cells = 9000 * std::min(world().size(), 3);
    SCOPED_TRACE(problem.description());
    Bench plain(alone(), problem, textbook_distribution(problem));
    Bench fast(world(), problem, random_distribution(random, problem, world().size()));
    const Stages stages{.half_sweeps = random.between(1, 8), .omegas = {1.15, 0.9}};
    Chain chain;
    for (int n = 0; n < stages.half_sweeps; ++n) {
      for (const Phase phase : {Phase::body, Phase::seams}) {
        const auto half_sweep = [&, n, phase](const Box& box) {
          reference::half_sweep(fast.level.op(),
                                stages.relaxation_of(n, fast.level.geometry().off_seams(), phase),
                                static_cast<Colour>(stages.colour_of(n)), box,
                                fast.system.u.cells(), fast.system.b.cells());
        };
        chain.push_back({1, half_sweep, [&] { fast.level.exchange(fast.system.u); }});
      }
    }
    reference::run_stages(plain.level, plain.system, stages, {});
    run_chain(fast.level, Work::smooth, chain);
    EXPECT_EQ(fast.checksums(), plain.checksums());
  }
}

// Cut anywhere, so that tiles start on odd cells too.
Distribution with_room_for_teams(Random& random, const Case& problem) {
  while (true) {
    const Decomposition tiles = random_distribution(random, problem, world().size()).decomposition;
    if (tiles.narrowest() >= team_rings) return {tiles, team_rings, {}};
  }
}

// As with overlap, the tile is covered in parts.
template <class Kernel>
void run_in_parts(Random& random, Bench& bench, const Kernel& kernel) {
  const Box& tile = bench.level.tile();
  const Box inner = tile.grown(-random.between(0, 3));
  const PassFields fields{bench.system.u.cells(), bench.system.b.cells(),
                          bench.system.spare.cells(), bench.level.geometry().domain(),
                          tile.grown(team_rings)};
  bench.level.exchange(bench.system.u);
  kernel(fields, inner);
  for (const Box& part : frame(tile, inner)) {
    if (!part.empty()) kernel(fields, part);
  }
  bench.system.take_spare();
}

TEST(Passes, OfAGpuGiveTheBitsOfTheReferenceOnEveryBackEnd) {
  Random random(9 + world().size());
  for (int trial = 0; trial < (world().size() == 1 ? 60 : 20); ++trial) {
    const Case problem = random_case(random, (1 + world().size()) * team_rings, 170);
    if (finest_geometry(problem.grid, problem.boundaries).has_odd_period()) continue;
    SCOPED_TRACE(problem.description());
    Bench plain(alone(), problem, textbook_distribution(problem));
    Bench fast(world(), problem, with_room_for_teams(random, problem));
    Stages stages = random_stages(random, problem);
    stages.half_sweeps = std::max(stages.half_sweeps, 1);

    reference::run_stages(plain.level, plain.system, stages, plain.transfer());
    run_in_parts(random, fast, [&](const PassFields& fields, const Box& part) {
      const Box body = fast.level.geometry().off_seams();
      red_black_teams(fast.level.op(), {fields, stages, false, body, fast.transfer()}, part);
    });
    EXPECT_EQ(fast.checksums(stages), plain.checksums(stages));

    reference::run_jacobi(plain.level, plain.system, 1, 0.8);
    run_in_parts(random, fast, [&](const PassFields& fields, const Box& part) {
      jacobi_kernel(fast.level.op(), fields, 0.8, part);
    });
    EXPECT_EQ(fast.checksums(), plain.checksums());
  }
}

}  // namespace
}  // namespace halolab::testing
