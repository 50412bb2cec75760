// The direct solver moves cells between tiles and slabs, and joins blocks across ranks.
#include "halolab/mesh/slabs.hpp"
#include "solver/support/same_bits.hpp"
#include "solver/support/separable_case.hpp"

namespace halolab::testing {
namespace {

class DirectBits : public WithFftw {};

// Its second iteration corrects the first, and so takes other paths.
Case two_direct_iterations(Random& random, const Lines& lines) {
  Case problem = separable_case(random, lines, random_boundaries(random));
  problem.options.tolerance = 0;
  problem.options.max_iterations = 2;
  problem.options.check_every = 1;
  return problem;
}

Lines lines_in(Random& random, int blocks, int most_length) {
  return {random.one_of(both_directions), random.between(8, most_length),
          32 * blocks - random.between(0, 24)};
}

// The first have more ranks than blocks.
TEST_F(DirectBits, AreTheSameOnAnyTilesForTreesOfAnySize) {
  Random random(31 + world().size());
  for (int blocks = 1; blocks <= 21; ++blocks) {
    const Case problem = two_direct_iterations(random, lines_in(random, blocks, 20));
    for (int trial = 0; trial < trials(2); ++trial)
      expect_same_bits(problem, random_distribution(random, problem, world().size()));
  }
}

// These are large enough for threads too.
TEST_F(DirectBits, AreTheSameOnSlabsAndOnLongLines) {
  Random random(32 + world().size());
  for (const Along along : both_directions) {
    const Case problem = two_direct_iterations(random, {along, 261, 300});
    Distribution slabs = plain_distribution(problem);
    Partition& lines = component(slabs.decomposition, across(along));
    lines = Partition::of_widths(LineBlocks(300).tile_widths(world().size()), lines.periodic());
    expect_same_bits(problem, slabs);
    expect_same_bits(problem, random_distribution(random, problem, world().size()));
  }
}

TEST_F(DirectBits, AreTheSameOnTilesOfOneCell) {
  Random random(33);
  const int ranks = world().size();
  for (const Tiling& tiling : tilings(ranks, ranks, ranks, false, false)) {
    for (const Lines& lines :
         {Lines{Along::x, tiling.px, tiling.py}, Lines{Along::y, tiling.py, tiling.px}}) {
      const Case problem = two_direct_iterations(random, lines);
      expect_same_bits(problem, plain_distribution(problem, ranks));
    }
  }
}

TEST_F(DirectBits, AreTheSameInEverySafeMode) {
  if (world().size() > 3) GTEST_SKIP() << "some modes are slow to set up on shared cores";
  Random random(34 + world().size());
  for (const Mode mode : all_modes()) {
    if (!is_safe(mode)) continue;
    const Case problem = two_direct_iterations(random, lines_in(random, 3, 20));
    Distribution distribution = random_distribution(random, problem, world().size());
    distribution.exchange.mode = mode;
    expect_same_bits(problem, distribution);
  }
}

TEST_F(DirectBits, AreTheSameAcrossAStopAndThroughRefinement) {
  Random random(35 + world().size());
  int stopped_while_refined = 0;
  for (int trial = 0; trial < trials(24); ++trial) {
    Case problem = trial < trials(18) ? hard_separable_case(random, 8, 70)
                                      : reshaped_separable_case(random, 8, 70);
    // One iteration after a refinement is enough, so only a later check leaves time to stop.
    problem.options = {.method = Method::direct, .tolerance = 1e-12, .check_every = 1 + trial % 3};
    expect_same_bits(problem, random_distribution(random, problem, world().size()));
    stopped_while_refined += expect_same_bits_across_a_stop(problem, random, /*last=*/3);
  }
  EXPECT_GT(stopped_while_refined, 0);
}

// Without a source, zeros of either sign can arise.
TEST_F(DirectBits, OfAGuessOfZerosAreThoseOfNoGuess) {
  if (world().size() > 1) GTEST_SKIP();
  Random random(36);
  for (int trial = 0; trial < 200; ++trial) {
    const Lines lines{random.one_of(both_directions), random.between(1, 9), random.between(1, 40)};
    Case problem = separable_case(random, lines, random_boundaries(random));
    if (random.coin()) {
      problem.walls = {};
      problem.source = [x = problem.grid.x](double at, double) {
        return at == x.centre(0) ? 1 : at == x.centre(x.cells - 1) ? -1 : 0;
      };
    }
    problem.initial = {};
    const Solved without(problem);
    problem.initial = constant(0);
    const Solved with(problem);
    EXPECT_EQ(with.outcome.history, without.outcome.history) << problem.description();
    EXPECT_EQ(checksums_of(alone(), *with.solver), checksums_of(alone(), *without.solver))
        << problem.description();
  }
}

}  // namespace
}  // namespace halolab::testing
