#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <tuple>
#include <vector>

#include "halolab/halolab.hpp"
#include "support/world.hpp"

namespace halolab {

// Of a size that no word divides.
struct Colours {
  std::uint8_t red, green, blue;

  Colours() = default;
  explicit Colours(int n) : red(n), green(n >> 8), blue(n + 1) {}
  bool operator==(const Colours&) const = default;
};

namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using testing::world;

Boundaries sides_of(bool ring_x, bool ring_y) {
  Boundaries sides;
  if (ring_x) sides[Side::left] = sides[Side::right] = {BoundaryType::periodic};
  if (ring_y) sides[Side::bottom] = sides[Side::top] = {BoundaryType::periodic};
  return sides;
}

// Each cell of the tile holds its global index. Its ghosts and the padding of its rows hold -1.
template <class Cell>
class Labelled {
 public:
  Labelled(const Domain& domain, const Boundaries& sides, const Halo& halo, int padding = 0)
      : grid_(domain.grid().box()),
        sides_(sides),
        cells_(domain.tile().grown(halo)),
        storage_("labelled", cells_.y.size(), cells_.x.size() + padding) {
    const auto host = Kokkos::create_mirror(storage_);
    for_each(host, [&](int i, int j, Cell& cell) {
      cell = domain.tile().contains(i, j) ? label(i, j) : Cell(-1);
    });
    Kokkos::deep_copy(storage_, host);
  }

  auto view() const {
    return Kokkos::subview(storage_, Kokkos::ALL, std::pair{0, cells_.x.size()});
  }

  int wrong_cells() const {
    int wrong = 0;
    for_each(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, storage_),
             [&](int i, int j, const Cell& cell) { wrong += cell == label(i, j) ? 0 : 1; });
    return wrong;
  }

 private:
  Cell label(int i, int j) const {
    const bool exists = cells_.contains(i, j) && (periodic_x(sides_) || grid_.x.contains(i)) &&
                        (periodic_y(sides_) || grid_.y.contains(j));
    return Cell(exists ? wrapped(i, grid_.x.size()) + 100 * wrapped(j, grid_.y.size()) : -1);
  }
  template <class Host, class Body>
  void for_each(const Host& host, const Body& body) const {
    for (int j = 0; j < host.extent_int(0); ++j) {
      for (int i = 0; i < host.extent_int(1); ++i)
        body(cells_.x.begin + i, cells_.y.begin + j, host(j, i));
    }
  }

  Box grid_;
  Boundaries sides_;
  Box cells_;
  Kokkos::View<Cell**, Kokkos::LayoutRight> storage_;
};

void expect_ghosts_filled(const Domain& domain, const Boundaries& sides, int halo, Mode mode) {
  SCOPED_TRACE(std::string(name(mode)) + ", halo " + std::to_string(halo));
  HaloExchange halos(domain, halo, mode);
  const Labelled<double> alone(domain, sides, halo);
  halos.exchange(Array(alone.view()));
  EXPECT_EQ(alone.wrong_cells(), 0);

  // In this order, the last two start at odd addresses in a message.
  const Labelled<double> doubles(domain, sides, halo, world().rank());
  const Labelled<float> floats(domain, sides, halo, 3);
  const Labelled<Colours> colours(domain, sides, halo, 2);
  const Labelled<std::int64_t> integers(domain, sides, halo);
  const Labelled<std::int16_t> shorts(domain, sides, halo, 1);
  halos.start(doubles.view(), floats.view(), colours.view(), integers.view(), shorts.view());
  world().poll_until([&] { return halos.progress(); });
  halos.finish();
  EXPECT_EQ(std::tuple(doubles.wrong_cells(), floats.wrong_cells(), colours.wrong_cells(),
                       integers.wrong_cells(), shorts.wrong_cells()),
            std::tuple(0, 0, 0, 0, 0));
}

TEST(PublicExchange, FillsEdgesAndCornersOfSeveralTypesAtOnce) {
  const TileWidths uneven = world().size() == 4 ? TileWidths{{7, 16}, {9, 3}} : TileWidths{};
  for (const int periodic : {0, 1, 2, 3}) {
    const Boundaries sides = sides_of(periodic % 2 == 1, periodic / 2 == 1);
    const Domain domain(world().get(), {{23}, {12}}, sides, uneven);
    for (const Mode mode : all_modes()) {
      if (is_safe(mode)) expect_ghosts_filled(domain, sides, periodic == 0 ? 3 : periodic, mode);
    }
  }
}

TEST(PublicExchange, FillsHalosThatDifferByDirectionAndByArray) {
  const Boundaries sides = sides_of(true, true);
  const Domain domain(world().get(), {{23}, {12}}, sides);
  for (const Corners corners : {Corners::messages, Corners::phases}) {
    HaloExchange halos(domain, {3, 1}, Mode::overlap, corners);
    const Labelled<double> widest(domain, sides, {3, 1});
    const Labelled<float> along_x(domain, sides, {2, 0});
    const Labelled<Colours> along_y(domain, sides, {0, 1});
    halos.exchange(widest.view(), along_x.view(), along_y.view(), domain.make_array());
    EXPECT_EQ(widest.wrong_cells() + along_x.wrong_cells() + along_y.wrong_cells(), 0);
  }
}

TEST(PublicExchange, RefusesAHaloThatIsWiderThanATileInItsDirection) {
  const int ranks = world().size();
  const Domain domain(world().get(), {{2 * ranks}, {9}}, sides_of(true, true),
                      {std::vector(ranks, 2), {9}});
  EXPECT_NO_THROW(HaloExchange(domain, {2, 9}));
  EXPECT_THAT(
      [&] {
        HaloExchange(domain, {3, 1});
      },
      ThrowsMessage<Error>(HasSubstr("3 cells is wider than a tile of 2 along x")));
  EXPECT_THAT(
      [&] {
        HaloExchange(domain, {0, 0});
      },
      ThrowsMessage<Error>(HasSubstr("at least one")));
  EXPECT_THAT([&] { HaloExchange(domain, {1, -1}); }, ThrowsMessage<Error>(HasSubstr("negative")));
}

TEST(PublicExchange, KeepsArraysAliveUntilItFinishes) {
  const Domain domain(world().get(), {{12}, {12}}, sides_of(true, true));
  HaloExchange halos(domain);
  const Array array = domain.make_array(1);
  halos.start(array, domain.make_array(1));
  EXPECT_EQ(array.use_count(), 2);
  halos.finish();
  EXPECT_EQ(array.use_count(), 1);
}

TEST(PublicExchange, RefusesWhatItCannotExchangeAndThenGoesOn) {
  const Boundaries sides = sides_of(true, false);
  const Domain domain(world().get(), {{12}, {12}}, sides);
  HaloExchange halos(domain);
  const Labelled<double> good(domain, sides, 1);
  const auto refuses = [](const char* words) { return ThrowsMessage<Error>(HasSubstr(words)); };
  EXPECT_THAT([&] { halos.exchange(good.view(), domain.make_array(2)); }, refuses("array 2 of"));
  EXPECT_THAT([&] { halos.exchange(std::vector<AnyArray>{}); }, refuses("at least one array"));
  EXPECT_THAT([&] { halos.exchange(domain.make_array()); }, refuses("one must have a halo"));
  EXPECT_THAT([&] { halos.exchange(Kokkos::View<float**, Kokkos::LayoutLeft>("left", 14, 14)); },
              refuses("adjacent"));
  if (world().size() > 1) {
    const std::vector arrays(world().is_root() ? 2 : 3, AnyArray::of(good.view()));
    EXPECT_THAT([&] { halos.exchange(arrays); }, refuses("16 bytes a cell on one rank and 24"));
  }
  halos.start(good.view());
  EXPECT_THAT([&] { halos.start(good.view()); }, refuses("never finished"));
  halos.finish();
  EXPECT_EQ(good.wrong_cells(), 0);
}

using Arrays = std::vector<AnyArray>;

template <class... Cells>
Arrays arrays_of(const Domain& domain) {
  return {AnyArray::of(Labelled<Cells>(domain, {}, 1).view())...};
}

// On a doubly periodic grid of at most 4 tiles, every rank is a neighbour of rank 0.
void expect_mismatch(Mode mode, const Domain& domain, const std::vector<Arrays>& earlier,
                     const Arrays& on_root, const Arrays& elsewhere, const char* words) {
  SCOPED_TRACE(std::string(name(mode)) + ": " + words);
  HaloExchange halos(domain, 1, mode);
  for (const Arrays& arrays : earlier) halos.exchange(arrays);
  EXPECT_THAT([&] { halos.exchange(world().is_root() ? on_root : elsewhere); },
              ThrowsMessage<Error>(HasSubstr(words)));
  if (earlier.empty()) return;
  EXPECT_THAT([&] { halos.exchange(elsewhere); },
              ThrowsMessage<Error>(HasSubstr("cannot be used again")));
}

TEST(PublicExchange, ThrowsWhereNeighboursGiveDifferentArrays) {
  if (world().size() == 1) GTEST_SKIP() << "it takes two to differ";
  const TileWidths square = world().size() == 4 ? TileWidths{{6, 6}, {6, 6}} : TileWidths{};
  const Domain domain(world().get(), {{12}, {12}}, sides_of(true, true), square);
  const Arrays one = arrays_of<double>(domain);
  const Arrays two = arrays_of<double, double>(domain);
  const Arrays single = arrays_of<float>(domain);
  const Arrays mixed = arrays_of<float, double>(domain);
  for (const Mode mode : all_modes()) {
    if (mode == Mode::ssend) continue;  // which always deadlocks
    expect_mismatch(mode, domain, {}, one, single, "4 bytes a cell on one rank and 8");
    expect_mismatch(mode, domain, {one}, one, single, "1 array with 4 bytes");
    expect_mismatch(mode, domain, {one}, two, single, "2 arrays with 16 bytes");
    // In overlap these leak, and LeakSanitizer runs on fewer ranks.
    if (mode != Mode::overlap || world().size() == 4) {
      expect_mismatch(mode, domain, {one, two}, one, two, "2 arrays with 16 bytes");
      expect_mismatch(mode, domain, {one, two, single}, one, two, "2 arrays with 16 bytes");
    }
    expect_mismatch(mode, domain, {one}, one, arrays_of<float, float>(domain), "2 arrays with 8");
    expect_mismatch(mode, domain, {one}, one, {AnyArray::of(domain.make_array({1, 0}))},
                    "or halos");
    expect_mismatch(mode, domain, {mixed}, mixed, arrays_of<double, float>(domain),
                    "another order");
  }
}

TEST(PublicExchange, TellsTheNeighboursOfAnArrayThatDoesNotFit) {
  if (world().size() == 1) GTEST_SKIP() << "there is nobody to tell";
  const TileWidths square = world().size() == 4 ? TileWidths{{6, 6}, {6, 6}} : TileWidths{};
  const Domain domain(world().get(), {{12}, {12}}, sides_of(true, true), square);
  const Arrays good = arrays_of<double>(domain);
  Arrays lopsided = good;
  --lopsided[0].columns;
  for (const Mode mode : {Mode::nonblocking, Mode::overlap, Mode::shared}) {
    expect_mismatch(mode, domain, {}, lopsided, good, "array 1 of the exchange on rank 0 has");
    expect_mismatch(mode, domain, {good}, lopsided, good,
                    world().is_root() ? "the same on opposite sides" : "could not exchange");
  }
}

TEST(PublicExchange, LetsLinesOfTilesThatNeverMeetGiveDifferentArrays) {
  const Boundaries sides = sides_of(true, true);
  const TileWidths tiles = world().size() == 4 ? TileWidths{{6, 6}, {6, 6}} : TileWidths{{12}, {}};
  const Domain domain(world().get(), {{12}, {12}}, sides, tiles);
  for (const Mode mode : {Mode::overlap, Mode::shared}) {
    HaloExchange halos(domain, {1, 0}, mode);
    const Labelled<double> doubles(domain, sides, {1, 0});
    const Labelled<float> floats(domain, sides, {1, 0});
    halos.exchange(doubles.view());
    const bool in_first_line = domain.tile().y.begin == 0;
    in_first_line ? halos.exchange(floats.view()) : halos.exchange(doubles.view());
    EXPECT_EQ(in_first_line ? floats.wrong_cells() : doubles.wrong_cells(), 0);
  }
}

// The array stands for freed memory, which nothing may write once it is used again.
TEST(PublicExchange, LeavesTheArraysAloneWhenItIsDroppedUnfinished) {
  const TileWidths square = world().size() == 4 ? TileWidths{{6, 6}, {6, 6}} : TileWidths{};
  const Domain domain(world().get(), {{12}, {12}}, sides_of(true, true), square);
  for (const Corners corners : {Corners::messages, Corners::phases}) {
    const Array array = domain.make_array(1);
    {
      HaloExchange halos(domain, 1, Mode::overlap, corners);
      halos.start(array);
      Kokkos::deep_copy(array, 7.0);
    }
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, array);
    EXPECT_EQ(std::count(host.data(), host.data() + host.size(), 7.0), host.size());
  }
}

TEST(PublicExchange, FillsTheGhostsWhicheverTypesComeNext) {
  const Boundaries sides = sides_of(true, false);
  const Domain domain(world().get(), {{12}, {12}}, sides);
  for (const Mode mode : all_modes()) {
    if (mode == Mode::ssend) continue;
    HaloExchange halos(domain, 1, mode);
    for (const char kind : std::string_view("ddfdbffbd")) {
      const Labelled<double> doubles(domain, sides, 1);
      const Labelled<float> floats(domain, sides, 1);
      Arrays arrays;
      if (kind != 'f') arrays.push_back(AnyArray::of(doubles.view()));
      if (kind != 'd') arrays.push_back(AnyArray::of(floats.view()));
      halos.exchange(arrays);
      EXPECT_TRUE(kind == 'f' || doubles.wrong_cells() == 0) << name(mode);
      EXPECT_TRUE(kind == 'd' || floats.wrong_cells() == 0) << name(mode);
    }
  }
}

// Each rank starts only once the one before it has returned from `start`.
TEST(PublicExchange, OverlapStartsWithoutItsNeighboursWhicheverKnownTypeComesNext) {
  const Domain domain(world().get(), {{12}, {12}});
  HaloExchange halos(domain);
  halos.exchange(arrays_of<double>(domain));
  halos.exchange(arrays_of<float>(domain));
  const auto exchange_in_turn = [&](const auto& cells, bool polls) {
    for (int turn = 0; turn < world().size(); ++turn) {
      if (turn == world().rank()) halos.start(cells.view());
      world().barrier();
    }
    while (polls && !halos.progress()) std::this_thread::yield();
    halos.finish();
    EXPECT_EQ(cells.wrong_cells(), 0);
  };
  for (const bool polls : {false, true}) {
    exchange_in_turn(Labelled<double>(domain, {}, 1), polls);
    exchange_in_turn(Labelled<float>(domain, {}, 1), polls);
  }
}

// Only the first two of four ranks share an edge that is too long for MPI to buffer.
TEST(PublicExchange, ExplainsADeadlockOnAllRanksAndThenGoesOn) {
  if (world().size() != 4) GTEST_SKIP() << "each deadlock takes a second to find";
  constexpr int tall = 1 << 15;
  const Domain domain(world().get(), {{8}, {tall + 4}}, {}, {{4, 4}, {tall, 4}});
  const auto explains = [](const char* call) {
    return ThrowsMessage<Error>(::testing::AllOf(HasSubstr("each of these 2 ranks waits"),
                                                 HasSubstr(call), HasSubstr("mode nonblocking")));
  };
  const Labelled<double> cells(domain, {}, 1);
  EXPECT_THAT([&] { HaloExchange(domain, 1, Mode::blocking).exchange(cells.view()); },
              explains("MPI_Send"));
  for (const Method method : {Method::automatic, Method::multigrid}) {
    EXPECT_THAT([&] { Solver(domain, Model{}, {.method = method}, Mode::ssend); },
                explains("MPI_Ssend"));
  }
  HaloExchange(domain, 1, Mode::chain).exchange(cells.view());
  EXPECT_EQ(cells.wrong_cells(), 0);
}

// The ranks unwind one after another, so none may wait for the rest. The windows that they leave
// must not crash MPI_Finalize either.
TEST(PublicExchange, UnwindsWithoutWaitingForOtherRanks) {
  if (world().size() != 4) GTEST_SKIP() << "it leaks, and LeakSanitizer runs on fewer ranks";
  const Domain domain(world().get(), {{12}, {12}});
  const auto fail_in_turn = [&] {
    HaloExchange halos(domain, 1, Mode::rma);
    halos.start(domain.make_array(1));
    for (int turn = 0; turn < world().rank(); ++turn) world().barrier();
    throw std::runtime_error("the caller's own");
  };
  EXPECT_THROW(fail_in_turn(), std::runtime_error);
  for (int turn = world().rank(); turn < world().size(); ++turn) world().barrier();
}

}  // namespace
}  // namespace halolab
