// Random patterns, as an input could write them, under imposed eager limits.
#include "halolab/exchange/own_mode.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "exchange/support/marked_field.hpp"
#include "halolab/exchange/deadlock/explanation.hpp"
#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/exchange/simulator.hpp"
#include "support/random.hpp"

namespace halolab {
namespace {

using ::testing::HasSubstr;
using testing::Random;
using testing::world;

// The calls that move every tile's message towards one side. Most orders are sound, since a full
// shuffle would hang nearly always.
void add_shift(Side to, int blocking_tenths, Random& random, std::vector<OwnCall>& calls) {
  const auto add_pair = [&](bool sends_first, std::optional<Parity> parity) {
    const auto either = [&](Call blocking, Call other) {
      return random.between(1, 10) <= blocking_tenths ? blocking : other;
    };
    const Call send = random.between(0, 5) > 0 ? either(Call::send, Call::isend)
                                               : either(Call::ssend, Call::issend);
    calls.push_back({send, to, {}, parity});
    calls.insert(calls.end() - (sends_first ? 0 : 1),
                 {either(Call::recv, Call::irecv), {}, opposite(to), parity});
  };
  const int style = random.between(0, 3);
  if (style == 0) return calls.push_back({Call::sendrecv, to, opposite(to)});
  if (style == 1) return add_pair(random.between(0, 3) > 0, {});
  add_pair(true, Parity::even);
  add_pair(random.between(0, 5) == 0, Parity::odd);
}

ModeSpec random_own_mode(Random& random) {
  std::vector<OwnCall> calls;
  const int blocking_tenths = random.between(2, 10);
  const std::size_t sides = random.coin() ? all_sides.size() : edges.size();
  for (std::size_t n = 0; n < sides; ++n) add_shift(all_sides[n], blocking_tenths, random, calls);
  const auto anywhere = [&] {
    return calls.begin() + random.between(0, static_cast<int>(calls.size()) - 1);
  };
  for (int swaps = random.between(0, 2); swaps > 0; --swaps) {
    const auto first = anywhere();
    std::iter_swap(first, anywhere());
  }
  for (const Call call : {Call::wait_all, Call::compute, Call::compute}) {
    if (random.between(0, 2) == 0) calls.insert(anywhere(), {call});
  }
  calls.push_back({Call::wait_all});
  return own_mode("random", calls);
}

// Tiles are `edge` cells wide and 3 high, and those that no rank is left for are dropped.
Decomposition random_tiles(Random& random, int columns, int rows, int ranks, int edge) {
  std::vector<int> rank_at(columns * rows, no_rank);
  std::iota(rank_at.begin(), rank_at.begin() + ranks, 0);
  for (int place = columns * rows - 1; place > 0; --place)
    std::swap(rank_at[place], rank_at[random.between(0, place)]);
  return {Partition::even(edge * columns, columns, random.between(0, 2) > 0),
          Partition::even(3 * rows, rows, random.between(0, 2) > 0), RankMap(rank_at)};
}

// Three exchanges, whose ghosts must be right even if a deadlock had to be undone.
Cycle cycle_in_real_run(const Decomposition& tiles, Ghosts needed, ExchangeOptions options,
                        mpi::Waiting waiting) {
  mpi::Communicator& comm = world();
  const mpi::Waiting usual = comm.waiting();
  comm.set_waiting(waiting);
  DeadlockWatch watch(comm, /*patience=*/0.01);
  options.watch = &watch;
  FieldExchanger exchanger(comm, tiles, 1, needed, options);
  for (const double mark : {0.25, 0.5, 0.75}) {
    const testing::MarkedField marked(tiles, 1, mark);
    exchanger.start(marked.field());
    exchanger.progress();
    exchanger.finish();
    EXPECT_TRUE(marked.is_exchanged(needed));
  }
  comm.barrier();
  int is_left = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm.get(), &is_left, MPI_STATUS_IGNORE);
  EXPECT_EQ(is_left, 0);
  Cycle cycle = watch.finish();
  comm.set_waiting(usual);
  return cycle;
}

void expect_explained(const Cycle& cycle, const Pattern& pattern, const ExchangeOptions& options) {
  bool needs_a_buffer = false;
  for (std::size_t n = 0; n < cycle.size(); ++n) {
    const Wait& wait = cycle[n];
    EXPECT_EQ(pattern.decomposition.neighbour(wait.rank, wait.link.side),
              cycle[(n + 1) % cycle.size()].rank);
    if (wait.role == Role::receiver || wait.is_synchronous) continue;
    EXPECT_GT(wait.link.bytes, *options.eager_limit);
    needs_a_buffer = true;
  }
  const std::string text =
      explain_deadlock(cycle, pattern.decomposition, options, pattern.corners, {});
  EXPECT_THAT(text, HasSubstr(fmt::format("limit of {} bytes is imposed", *options.eager_limit)));
  EXPECT_EQ(text.find("smaller grid") != std::string::npos, needs_a_buffer) << text;
  EXPECT_EQ(text.find("in the phase") != std::string::npos, pattern.corners == Corners::phases);
}

// Rows are either far above MPI's own limit or far below it, and the imposed one lies at the size
// of some message, or a byte below.
bool hangs_as_simulated(const ModeSpec& mode, Random& random) {
  const int ranks = world().size();
  const int columns = random.between(1, ranks);
  const int rows = (ranks + columns - 1) / columns + (random.between(0, 3) == 0 ? 1 : 0);
  const int edge = random.coin() ? 5 : 1 << 14;
  const Decomposition tiles = random_tiles(random, columns, rows, ranks, edge);
  const Ghosts needed = random.coin() ? Ghosts::with_corners : Ghosts::without_corners;
  const bool asks_for_phases = needed == Ghosts::with_corners && random.coin();
  const std::int64_t cells = random.one_of(std::array{1, 3, edge, edge + 2});
  const ExchangeOptions options{
      .mode = mode,
      .packing = random.one_of(std::array{Packing::automatic, Packing::datatype, Packing::buffer}),
      .corners = asks_for_phases ? Corners::phases : Corners::messages,
      .eager_limit = 8 * cells - random.between(0, 1)};
  const Pattern pattern = pattern_for(tiles, 1, needed, options);
  const Cycle expected = Simulator(pattern, mode).play(*options.eager_limit).cycle;
  const Cycle found = cycle_in_real_run(tiles, needed, options, mpi::Waiting::poll);
  EXPECT_EQ(found.empty(), expected.empty());
  if (found.empty()) {
    cycle_in_real_run(tiles, needed, options, mpi::Waiting::block);
    return false;
  }
  EXPECT_FALSE(is_safe(mode));
  expect_explained(found, pattern, options);
  if (!expected.empty()) expect_explained(expected, pattern, options);
  return true;
}

TEST(OwnMode, TheSimulatorAgreesWithRealExchanges) {
  if (world().size() == 1) GTEST_SKIP() << "one rank sends no message";
  Random random(world().size());
  constexpr int cases = 16;
  int hung = 0;
  for (int n = 0; n < cases; ++n) {
    SCOPED_TRACE(n);
    hung += hangs_as_simulated(random_own_mode(random), random) ? 1 : 0;
  }
  EXPECT_GT(hung, 0);
  EXPECT_LT(hung, cases);
}

TEST(EagerLimit, DecidesWhereTheBuiltInModesHang) {
  if (world().size() == 1) GTEST_SKIP() << "one rank sends no message";
  Random random(world().size());
  for (const Mode mode : {Mode::blocking, Mode::chain, Mode::sendrecv, Mode::persistent}) {
    SCOPED_TRACE(name(mode));
    for (int n = 0; n < 3; ++n) hangs_as_simulated(mode, random);
  }
}

TEST(OwnMode, OneThatIsCalledSafeNeedsNoBufferingWhereverTilesAreDropped) {
  if (world().size() > 1) GTEST_SKIP() << "it needs no ranks";
  Random random(1);
  constexpr int patterns = 300;
  int safe = 0;
  for (int n = 0; n < patterns; ++n) {
    const ModeSpec mode = random_own_mode(random);
    if (!is_safe(mode)) continue;
    ++safe;
    for (int trial = 0; trial < 20; ++trial) {
      const int columns = random.between(1, 11);
      const int rows = random.between(1, 11);
      const int dropped = random.coin() ? 0 : random.between(0, columns * rows / 2);
      const Decomposition tiles = random_tiles(random, columns, rows, columns * rows - dropped, 1);
      const Ghosts needed = trial % 4 > 0 ? Ghosts::with_corners : Ghosts::without_corners;
      const Corners corners = trial % 3 > 0 ? Corners::messages : Corners::phases;
      const Pattern pattern = pattern_for(tiles, 1, needed, {.mode = mode, .corners = corners});
      ASSERT_FALSE(Simulator(pattern, mode).play_unbuffered().deadlocks()) << n << ", " << trial;
    }
  }
  EXPECT_GT(safe, patterns / 10);
}

TEST(Explanation, NamesThePhaseForCornersBesideDroppedTiles) {
  const Decomposition tiles{Partition::even(4, 2, false), Partition::even(4, 2, false),
                            RankMap({0, no_rank, no_rank, 1})};
  const Pattern pattern{tiles, 1, Ghosts::with_corners, Corners::phases};
  const Cycle cycle = Simulator(pattern, Mode::ssend).play_unbuffered().cycle;
  EXPECT_THAT(explain_deadlock(cycle, tiles, {Mode::ssend}, Corners::phases, {}),
              HasSubstr("in the phase for the corners beside dropped tiles"));
}

}  // namespace
}  // namespace halolab
