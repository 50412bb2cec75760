#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "exchange/support/marked_field.hpp"
#include "halolab/error.hpp"
#include "halolab/exchange/list_exchanger.hpp"
#include "halolab/exchange/transport.hpp"
#include "support/random.hpp"

namespace halolab {
namespace {

using testing::MarkedField;
using testing::Random;
using testing::world;

constexpr std::array packings{Packing::automatic, Packing::datatype, Packing::buffer};

// Sometimes with tiles merged, as on a coarse level, which leaves ranks without one.
Decomposition random_tiles(Random& random) {
  const int ranks = world().size();
  const int nx = random.between(ranks, 24);
  const int ny = random.between(1, 24);
  const bool periodic_x = random.coin();
  const Decomposition tiles = random.decomposition(nx, ny, ranks, periodic_x, random.coin());
  if (random.between(0, 3) > 0) return tiles;
  return {tiles.x.merged(4), tiles.y.merged(4), tiles.rank_map};
}

// Two fields take turns, as a solver's do. The messages are small enough for MPI to buffer.
void check_random_exchange(Random& random, Mode mode, Packing packing) {
  const Decomposition tiles = random_tiles(random);
  const int halo = random.between(1, std::min(tiles.narrowest(), 5));
  const Ghosts needed = random.coin() ? Ghosts::with_corners : Ghosts::without_corners;
  const Corners corners =
      random.one_of(std::array{Corners::automatic, Corners::messages, Corners::phases});
  SCOPED_TRACE(fmt::format("{}x{} cells, {}x{} tiles, halo {}, {}, {}", tiles.x.cells(),
                           tiles.y.cells(), tiles.x.tiles(), tiles.y.tiles(), halo, name(packing),
                           name(corners)));
  // On a real GPU, only MPI itself can tell whether it may be handed device memory.
  std::optional<bool> gpu_aware;
  if (std::is_same_v<Memory, Kokkos::HostSpace>) gpu_aware = random.coin();
  FieldExchanger exchanger(
      world(), tiles, halo, needed,
      {.mode = mode, .packing = packing, .corners = corners, .gpu_aware = gpu_aware});
  if (!tiles.index(world().rank())) return;
  const std::array fields{MarkedField(tiles, halo, 0.25), MarkedField(tiles, halo, 0.5)};
  for (const int turn : {0, 1, 0}) {
    exchanger.exchange(fields[turn].field());
    EXPECT_TRUE(
        fields[turn].is_exchanged(corners == Corners::phases ? Ghosts::with_corners : needed));
  }
}

// Blocking calls are slow when ranks share cores, so those get fewer cases.
int cases_for(const ModeSpec& mode) {
  const bool spins =
      world().waiting() == mpi::Waiting::block || mode.transport().has_collective_setup;
  return spins && world().oversubscribed() ? 3 : 30;
}

class EveryMode : public ::testing::TestWithParam<Mode> {
 protected:
  void TearDown() override { world().set_waiting(usual_); }

  static void check_ghosts(mpi::Waiting waiting) {
    if (GetParam() == Mode::ssend && world().size() > 1) GTEST_SKIP() << "it deadlocks";
    world().set_waiting(waiting);
    Random random(100 * static_cast<int>(GetParam()) + static_cast<int>(waiting));
    for (int n = 0; n < cases_for(GetParam()); ++n) {
      check_random_exchange(random, GetParam(), packings[n % packings.size()]);
    }
  }

 private:
  mpi::Waiting usual_ = world().waiting();
};

TEST_P(EveryMode, FillsEveryGhostWhenPolling) { check_ghosts(mpi::Waiting::poll); }

TEST_P(EveryMode, FillsEveryGhostWhenBlocking) {
  if (world().size() > 3 && world().oversubscribed()) GTEST_SKIP() << "too slow on shared cores";
  check_ghosts(mpi::Waiting::block);
}

TEST_P(EveryMode, SwapsListsOfAnyLength) {
  if (GetParam() == Mode::ssend && world().size() > 1) GTEST_SKIP() << "it deadlocks";
  Random random(static_cast<int>(GetParam()));
  for (const Packing packing : packings) {
    const Decomposition tiles = random_tiles(random);
    const int rank = world().rank();
    ListExchanger exchanger(world(), tiles, {rank + 1, 2 * rank + 1},
                            {.mode = GetParam(), .packing = packing});
    const auto list_of = [](int sender, Side edge) {
      std::vector<double> list(sender + 1);
      std::iota(list.begin(), list.end(), 100 * sender + 10 * static_cast<int>(edge));
      return list;
    };
    ListExchanger::Values outgoing;
    for (const Side edge : edges) outgoing[edge] = list_of(rank, edge);
    ListExchanger::Values incoming = exchanger.exchanged(outgoing);
    for (const Side edge : edges) {
      const std::optional<int> peer = tiles.neighbour(rank, edge);
      if (peer) incoming[edge].resize(*peer + 1);
      EXPECT_EQ(incoming[edge], peer ? list_of(*peer, opposite(edge)) : std::vector<double>{});
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Exchange, EveryMode, ::testing::ValuesIn(all_modes()),
                         [](const auto& test) {
                           std::string text(name(test.param));
                           std::replace(text.begin(), text.end(), '-', '_');
                           return text;
                         });

Decomposition ring_of_rows(int nx, int rows_each) {
  return {Partition::even(nx, 1, false),
          Partition::even(rows_each * world().size(), world().size(), true)};
}

TEST(FieldExchanger, SafeModesCompleteWithEdgesOfOneMebibyte) {
  const Decomposition tiles = ring_of_rows(1 << 17, 1);
  for (const Mode mode : all_modes()) {
    if (!is_safe(mode)) continue;
    const MarkedField marked(tiles, 1);
    FieldExchanger(world(), tiles, 1, Ghosts::without_corners, {mode}).exchange(marked.field());
    EXPECT_TRUE(marked.is_exchanged(Ghosts::without_corners)) << name(mode);
  }
}

// Rank 0 starts before the others may, so its start cannot have waited for their messages.
TEST(FieldExchanger, OverlapReturnsWhileMessagesTravel) {
  const Decomposition tiles = ring_of_rows(4096, 2);
  const MarkedField marked(tiles, 1);
  FieldExchanger exchanger(world(), tiles, 1, Ghosts::without_corners, {Mode::overlap});
  EXPECT_TRUE(exchanger.overlaps());
  if (!world().is_root()) world().barrier();
  exchanger.start(marked.field());
  if (world().is_root()) world().barrier();
  exchanger.finish();
  EXPECT_TRUE(marked.is_exchanged(Ghosts::without_corners));
}

// A message leaves after its sender has read the clock, so these bounds hold on any machine.
TEST_P(EveryMode, TakesAtLeastTheSimulatedLatency) {
  if (!is_safe(GetParam()) || world().size() == 1) GTEST_SKIP();
  constexpr double latency = 0.02;
  const Decomposition tiles = ring_of_rows(8, 2);
  const MarkedField marked(tiles, 1);
  FieldExchanger exchanger(world(), tiles, 1, Ghosts::without_corners,
                           {.mode = GetParam(), .latency = {latency}});
  const double start = world().reduced(wall_seconds(), MPI_MAX);
  for (const int exchanges : {1, 2}) {
    exchanger.exchange(marked.field());
    EXPECT_GE(wall_seconds() - start, exchanges * latency);
  }
  EXPECT_TRUE(marked.is_exchanged(Ghosts::without_corners));
}

TEST_P(EveryMode, WaitsOutTheLatencyInEachPhase) {
  if (!is_safe(GetParam()) || world().size() != 4) GTEST_SKIP();
  constexpr double latency = 0.02;
  const Decomposition tiles{Partition::even(8, 2, false), Partition::even(8, 2, false)};
  const MarkedField marked(tiles, 1);
  FieldExchanger exchanger(world(), tiles, 1, Ghosts::with_corners,
                           {.mode = GetParam(), .corners = Corners::phases, .latency = {latency}});
  const double start = world().reduced(wall_seconds(), MPI_MAX);
  exchanger.exchange(marked.field());
  EXPECT_GE(wall_seconds() - start, 2 * latency);
  EXPECT_TRUE(marked.is_exchanged(Ghosts::with_corners));
}

TEST(FieldExchanger, ProgressAloneCompletesLargeMessages) {
  const Decomposition tiles = ring_of_rows(1 << 17, 2);
  const MarkedField marked(tiles, 1);
  FieldExchanger exchanger(world(), tiles, 1, Ghosts::without_corners, {Mode::overlap});
  exchanger.start(marked.field());
  world().poll_until([&] { return exchanger.progress(); });
  exchanger.finish();
  EXPECT_TRUE(marked.is_exchanged(Ghosts::without_corners));
}

// A rank that runs ahead must not refill a box that its neighbour has yet to empty.
TEST(FieldExchanger, SharedMemoryKeepsExchangesApartWhenRanksAreLate) {
  Random random(world().rank());
  for (const int width : {200, 600}) {
    const Decomposition tiles{Partition::even(width, 1, true), ring_of_rows(width, 2).y};
    FieldExchanger exchanger(world(), tiles, 2, Ghosts::with_corners, {Mode::shared});
    for (int n = 0; n < 200; ++n) {
      const MarkedField marked(tiles, 2, n);
      exchanger.start(marked.field());
      if (random.between(0, 9) == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
      exchanger.finish();
      EXPECT_TRUE(marked.is_exchanged(Ghosts::with_corners));
    }
  }
}

TEST(FieldExchanger, NoticesAnExchangeThatWasNeverFinished) {
  const Decomposition tiles = ring_of_rows(8, 2);
  const MarkedField marked(tiles, 1);
  FieldExchanger exchanger(world(), tiles, 1, Ghosts::without_corners, {Mode::overlap});
  exchanger.start(marked.field());
  EXPECT_THROW(exchanger.exchange(marked.field()), Error);
  exchanger.finish();
  EXPECT_TRUE(marked.is_exchanged(Ghosts::without_corners));
}

TEST(FieldExchanger, RefusesAFieldOrAHaloThatDoesNotFit) {
  const Decomposition tiles = ring_of_rows(8, 2);
  EXPECT_THROW(FieldExchanger(world(), tiles, 3, Ghosts::without_corners, {}), Error);
  FieldExchanger exchanger(world(), tiles, 1, Ghosts::without_corners, {});
  EXPECT_THROW(exchanger.exchange(MarkedField(tiles, 2).field()), Error);
}

TEST(FieldExchanger, PersistentRequestsServeAnyNumberOfFields) {
  const Decomposition tiles = ring_of_rows(8, 2);
  FieldExchanger exchanger(world(), tiles, 1, Ghosts::without_corners,
                           {Mode::persistent, Packing::datatype});
  std::vector<MarkedField> fields;
  for (int n = 0; n < 50; ++n) {
    exchanger.exchange(fields.emplace_back(tiles, 1, n).field());
    EXPECT_TRUE(fields.back().is_exchanged(Ghosts::without_corners));
  }
}

}  // namespace
}  // namespace halolab
