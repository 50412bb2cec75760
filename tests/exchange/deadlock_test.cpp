#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <future>
#include <thread>

#include "exchange/support/marked_field.hpp"
#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/exchange/forecast.hpp"
#include "halolab/mesh/tiling.hpp"

namespace halolab {
namespace {

using testing::MarkedField;
using testing::world;

constexpr double short_patience = 0.01;
constexpr int assumed_eager_limit = 2048;
constexpr int small_edge = 4;
constexpr int large_edge = 1 << 14;  // 128 KiB

class Polling : public ::testing::Test {
 protected:
  void SetUp() override { world().set_waiting(mpi::Waiting::poll); }
  void TearDown() override { world().set_waiting(usual_); }

 private:
  mpi::Waiting usual_ = world().waiting();
};

// Two exchanges, whose ghosts must be right even if a deadlock had to be undone.
Cycle cycle_found(const Decomposition& tiles, ExchangeOptions options) {
  int announced = 0;
  DeadlockWatch watch(world(), short_patience, {[&](const Cycle&) { ++announced; }, {}});
  options.watch = &watch;
  FieldExchanger exchanger(world(), tiles, 1, Ghosts::with_corners, options);
  for (const double mark : {0.25, 0.5}) {
    const MarkedField marked(tiles, 1, mark);
    exchanger.exchange(marked.field());
    EXPECT_TRUE(marked.is_exchanged(Ghosts::with_corners));
  }
  const bool found = watch.found();
  Cycle cycle = watch.finish();
  EXPECT_EQ(found, !cycle.empty());
  EXPECT_EQ(announced, world().is_root() && found ? 1 : 0);
  return cycle;
}

void expect_a_true_cycle(const Cycle& cycle, const Decomposition& tiles, Corners corners) {
  for (std::size_t n = 0; n < cycle.size(); ++n) {
    const Wait& wait = cycle[n];
    EXPECT_EQ(wait.link.peer, cycle[(n + 1) % cycle.size()].rank);
    EXPECT_EQ(tiles.neighbour(wait.rank, wait.link.side), wait.link.peer);
    std::int64_t cells = rim(tiles.tile(wait.rank), wait.link.side, 1).cells();
    for (const Side end : {Side::left, Side::right}) {
      const bool is_row = offset(wait.link.side).x == 0;
      if (corners == Corners::phases && is_row && tiles.neighbour(wait.rank, end)) ++cells;
    }
    EXPECT_EQ(wait.link.bytes, 8 * cells);
  }
}

void expect_forecast_to_hold(const Decomposition& tiles, Mode mode, Corners corners) {
  SCOPED_TRACE(fmt::format("{}, {}, {}x{} cells, {}x{} tiles, periodic: {}", name(mode),
                           name(corners), tiles.x.cells(), tiles.y.cells(), tiles.x.tiles(),
                           tiles.y.tiles(), tiles.x.periodic()));
  const Cycle expected =
      forecast({tiles, 1, Ghosts::with_corners, corners}, mode, assumed_eager_limit).expected.cycle;
  const Cycle found = cycle_found(tiles, {.mode = mode, .corners = corners});
  EXPECT_EQ(found.size(), expected.size());
  expect_a_true_cycle(found, tiles, corners);
  if (found.empty() || expected.empty()) return;
  EXPECT_EQ(found.front().call, expected.front().call);
  EXPECT_EQ(found.front().tag(), expected.front().tag());
}

// On the squarest tiles, whose rows are the edges that vary.
TEST_F(Polling, TheSimulatorAgreesWithRealExchanges) {
  const Tiling tiling = tilings(100, 100, world().size(), false, false).front();
  for (const bool periodic : {false, true}) {
    for (const int edge : {small_edge, large_edge}) {
      const Decomposition tiles{Partition::even(edge * tiling.px, tiling.px, periodic),
                                Partition::even(tiling.py, tiling.py, periodic)};
      for (const Mode mode : all_modes()) {
        expect_forecast_to_hold(tiles, mode, Corners::messages);
        // The others take no step that these do not, and are slow to set up on shared cores.
        if (mode <= Mode::persistent) expect_forecast_to_hold(tiles, mode, Corners::phases);
      }
    }
  }
}

// Only the first two ranks share a long edge. The others wait behind them, or in a reduction.
TEST_F(Polling, RanksOutsideTheCycleEndToo) {
  if (world().size() % 2 != 0) GTEST_SKIP() << "two columns of tiles need an even rank count";
  std::vector<int> heights(world().size() / 2, 1);
  heights.front() = large_edge;
  const Decomposition tiles{Partition::even(2, 2, false), Partition::of_widths(heights, false)};
  const Cycle cycle = cycle_found(tiles, {Mode::blocking});
  ASSERT_EQ(cycle.size(), 2U);
  EXPECT_EQ(cycle[0].rank, 0);
  EXPECT_EQ(cycle[1].rank, 1);
}

TEST_F(Polling, ASlowRankIsNotADeadlock) {
  const Decomposition tiles{Partition::even(large_edge, 1, false),
                            Partition::even(world().size(), world().size(), false)};
  const double delay = world().rank() == world().size() / 2 ? 15 * short_patience : 0.0;
  for (const Mode mode : {Mode::chain, Mode::nonblocking}) {
    EXPECT_TRUE(cycle_found(tiles, {.mode = mode, .delay = delay}).empty()) << name(mode);
  }
}

TEST(Watchdog, NamesOnlyAGuardedCallThatDoesNotReturn) {
  mpi::Communicator alone(MPI_COMM_SELF);
  alone.set_waiting(mpi::Waiting::block);
  std::promise<int> stuck_rank;
  DeadlockWatch watch(alone, short_patience,
                      {{}, [&](const Wait& wait) { stuck_rank.set_value(wait.rank); }});
  ASSERT_TRUE(watch.start_watchdog());
  const auto linger = [] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  watch.guard_next_call({3, Call::send, Role::sender, {}});
  { const mpi::InCall returns_at_once("MPI_Send"); }
  linger();
  {
    const mpi::InCall unguarded("MPI_Allreduce");
    linger();
  }
  watch.guard_next_call({7, Call::send, Role::sender, {}});
  {
    const mpi::InCall stuck("MPI_Send");
    EXPECT_EQ(stuck_rank.get_future().get(), 7);
  }
  watch.finish();
}

}  // namespace
}  // namespace halolab
