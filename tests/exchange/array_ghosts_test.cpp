#include <fmt/core.h>
#include <gtest/gtest.h>

#include <vector>

#include "exchange/support/marked_array.hpp"
#include "halolab/exchange/array_exchanger.hpp"
#include "halolab/exchange/transport.hpp"
#include "support/random.hpp"

namespace halolab {
namespace {

using testing::MarkedArray;
using testing::Random;
using testing::world;

// With the halos, these reach every size of word, and the rows between and beyond them.
constexpr std::array cell_sizes{1, 2, 3, 4, 5, 8, 8, 8, 12, 16, 33, 64, 72};

std::vector<MarkedArray> random_arrays(Random& random, const Decomposition& tiles,
                                       const Halo& widest, int most) {
  std::vector<MarkedArray> arrays;
  for (int count = random.coin() ? 1 : random.between(2, most); count > 0; --count) {
    Halo halo = widest;
    if (!arrays.empty() && random.coin())
      halo = {random.between(0, widest.x), random.between(0, widest.y)};
    const int cell_bytes = random.one_of(cell_sizes);
    const int padding = random.one_of(std::array{0, 0, 1, 8}) * (world().rank() + 1);
    arrays.emplace_back(tiles, ArrayShape{cell_bytes, halo}, padding, 10 * count);
  }
  return arrays;
}

void exchange_and_check(ArrayExchanger& exchanger, std::vector<MarkedArray>& marked, int way) {
  std::vector<AnyArray> arrays;
  for (MarkedArray& each : marked) {
    each.reset();
    arrays.push_back(each.array());
  }
  if (way == 0) {
    exchanger.exchange(arrays);
  } else {
    exchanger.start(arrays);
    if (way == 2) world().poll_until([&] { return exchanger.progress(); });
    exchanger.finish();
  }
  for (std::size_t n = 0; n < marked.size(); ++n)
    EXPECT_TRUE(marked[n].is_exchanged()) << "array " << n;
}

// Two lists of arrays take turns, in an order that is sometimes predicted and sometimes not.
void check_random_arrays(Random& random, Mode mode, Corners corners) {
  const int nx = random.between(world().size(), 12);
  const int ny = random.between(1, 12);
  const bool periodic_x = random.coin();
  const Decomposition tiles =
      random.decomposition(nx, ny, world().size(), periodic_x, random.coin());
  Halo halo{random.between(0, std::min(tiles.x.narrowest(), 3)),
            random.between(0, std::min(tiles.y.narrowest(), 3))};
  if (halo == 0) halo = 1;
  const Packing packing = random.one_of(
      std::array{Packing::automatic, Packing::automatic, Packing::datatype, Packing::buffer});
  SCOPED_TRACE(fmt::format("{}, {}, {}: {}x{} cells, {}x{} tiles, halo {}x{}", name(mode),
                           name(corners), name(packing), nx, ny, tiles.x.tiles(), tiles.y.tiles(),
                           halo.x, halo.y));
  ArrayExchanger exchanger(world(), tiles, halo, {mode, packing, corners});
  // An unsafe mode needs messages that MPI can buffer.
  const int most = is_safe(mode) ? 7 : 2;
  std::array lists{random_arrays(random, tiles, halo, most),
                   random_arrays(random, tiles, halo, most)};
  for (const int list : {0, 0, 1, 0, 0, 1, 1})
    exchange_and_check(exchanger, lists[list], (random.between(0, 2) + world().rank()) % 3);
}

TEST(EveryGhost, OfAnyArraysIsFilledAndNothingElse) {
  Random random(24);
  for (const Mode mode : all_modes()) {
    if (mode == Mode::ssend && world().size() > 1) continue;  // it always deadlocks
    // On shared cores, making a window or a communicator costs every rank a time slice.
    const bool spins = !is_safe(mode) || ModeSpec(mode).transport().has_collective_setup;
    for (int n = 0; n < (spins && world().oversubscribed() ? 2 : 12); ++n) {
      for (const Corners corners : {Corners::automatic, Corners::messages, Corners::phases})
        check_random_arrays(random, mode, corners);
    }
  }
}

// Threads share these copies, and MPI does not buffer the messages.
TEST(EveryGhost, OfLargeArraysIsFilled) {
  for (const bool side_by_side : {false, true}) {
    const auto axis = [&](bool is_cut) {
      const int tiles = is_cut ? world().size() : 1;
      return Partition::even(is_cut ? 3 * tiles : 4099, tiles, true);
    };
    const Decomposition tiles{axis(side_by_side), axis(!side_by_side)};
    std::vector<MarkedArray> arrays{{tiles, {8, 3}, 0, 0}, {tiles, {13, {2, 1}}, 3, 10}};
    for (const Mode mode : {Mode::overlap, Mode::shared}) {
      ArrayExchanger exchanger(world(), tiles, 3, {mode});
      exchange_and_check(exchanger, arrays, 1);
    }
  }
}

// Rank 0 drives them in the other order, so their second phases are sent out of turn.
TEST(EveryGhost, OfTwoExchangesUnderWayInPhasesIsFilled) {
  const Tiling tiling = tilings(12, 12, world().size(), true, true).front();
  const Decomposition tiles{Partition::even(12, tiling.px, true),
                            Partition::even(12, tiling.py, true)};
  const ExchangeOptions options{.mode = Mode::overlap, .corners = Corners::phases};
  std::array<ArrayExchanger, 2> exchangers{ArrayExchanger(world(), tiles, 1, options),
                                           ArrayExchanger(world(), tiles, 1, options)};
  const std::array marked{MarkedArray(tiles, {}, 0, 0), MarkedArray(tiles, {}, 0, 10)};
  for (const int n : {0, 1}) exchangers[n].start(std::array{marked[n].array()});
  world().barrier();
  const int first = world().is_root() ? 1 : 0;
  world().poll_until([&] {
    const bool arrived = exchangers[first].progress();
    return exchangers[1 - first].progress() && arrived;
  });
  for (const int n : {0, 1}) {
    exchangers[n].finish();
    EXPECT_TRUE(marked[n].is_exchanged());
  }
}

}  // namespace
}  // namespace halolab
