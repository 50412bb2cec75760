#include "plan/hanging_size.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "halolab/exchange/forecast.hpp"

namespace halolab::app {
namespace {

// A grid of any size on the same tiles, with 30 arrays of floats and one of 5 doubles a cell.
struct ManyFieldExchange {
  Mode mode = Mode::blocking;
  Corners corners = Corners::messages;
  int columns = 3;
  bool periodic_x = false;
  RankMap ranks{};
  Halo halo{2, 3};
  std::int64_t limit = 10'000;

  template <class Question>
  auto ask(int nx, int ny, const Question& question) const {
    const Decomposition tiles{Partition::even(nx, columns, periodic_x),
                              Partition::even(ny, 4, true), ranks};
    std::vector<ArrayShape> arrays(30, {sizeof(float), halo});
    arrays.push_back({5 * sizeof(double), halo});
    return question(Pattern{tiles, halo, Ghosts::with_corners, corners, Payload::of(arrays)});
  }
  bool hangs_at(int nx, int ny) const {
    return ask(nx, ny, [&](const Pattern& pattern) {
      return forecast(pattern, mode, limit).verdict == Verdict::deadlock;
    });
  }
  HangingSize size() const {
    return ask(30, 30, [&](const Pattern& pattern) { return hanging_size(pattern, mode, limit); });
  }
  void expect_first_sizes_that_hang() const {
    const HangingSize first = size();
    ASSERT_TRUE(first.nx && first.ny);
    EXPECT_FALSE(hangs_at(*first.nx - 1, *first.ny - 1));
    EXPECT_TRUE(hangs_at(*first.nx, 12));
    EXPECT_TRUE(hangs_at(12, *first.ny));
  }
};

TEST(HangingSize, IsTheFirstThatHangs) {
  for (const Corners corners : {Corners::messages, Corners::phases}) {
    for (const int columns : {2, 3, 5}) {
      SCOPED_TRACE(fmt::format("{} on {} columns", name(corners), columns));
      ManyFieldExchange{Mode::chain, corners, columns, true}.expect_first_sizes_that_hang();
      ManyFieldExchange{Mode::blocking, corners, columns, true}.expect_first_sizes_that_hang();
      ManyFieldExchange{Mode::blocking, corners, columns, false}.expect_first_sizes_that_hang();
    }
  }
}

// A cell has 160 bytes, so rows of 20 cells fit in the limit, and columns of 31.
TEST(HangingSize, CountsEveryArray) {
  const HangingSize size = ManyFieldExchange{}.size();
  EXPECT_EQ(size.nx, 3 * 20 + 1);
  EXPECT_EQ(size.ny, 4 * 31 + 1);
}

// The first columns get the spare cells, but only the last is an unbroken ring.
TEST(HangingSize, WaitsForTilesThatAreNotDropped) {
  const RankMap ranks({no_rank, 0, 1, 2, no_rank, 3, 4, 5, 6, 7, 8, 9});
  const HangingSize size = ManyFieldExchange{.mode = Mode::chain, .ranks = ranks}.size();
  EXPECT_EQ(size.nx, 3 * 21);
  EXPECT_EQ(size.ny, std::nullopt);
}

TEST(HangingSize, IsAnyIfTheNarrowestTilesHang) {
  EXPECT_TRUE((ManyFieldExchange{.mode = Mode::ssend, .limit = 1 << 20}.size().always));
  EXPECT_TRUE(ManyFieldExchange{.limit = 160 * 2 * 3 - 1}.size().always);
  EXPECT_FALSE(ManyFieldExchange{.limit = 160 * 2 * 3}.size().always);
}

TEST(HangingSize, IsNoneWithoutAHaloOrBeyondAnyGrid) {
  const HangingSize size = ManyFieldExchange{.halo = {2, 0}}.size();
  EXPECT_TRUE(!size.nx && size.ny);
  EXPECT_FALSE(ManyFieldExchange{.limit = std::int64_t{1} << 50}.size().nx);
}

// Four tiles each send to the next round their common corner, before they do anything else.
TEST(HangingSize, NeedsBothSizesForACycleAlongBothAxes) {
  const ModeSpec round("round", [](const Links& links) {
    const bool is_left = links.on(Side::right) != nullptr;
    const Side next = links.on(Side::top) != nullptr ? (is_left ? Side::right : Side::top)
                                                     : (is_left ? Side::bottom : Side::left);
    Schedule steps;
    steps.send(links.on(next));
    for (const Link& link : links) {
      steps.irecv(&link);
      if (link.side != next) steps.isend(&link);
    }
    steps.wait_all();
    return steps;
  });
  const Decomposition tiles{Partition::even(4, 2, false), Partition::even(4, 2, false)};
  const HangingSize size = hanging_size({tiles}, round, 80);
  EXPECT_TRUE(size.needs_both);
  EXPECT_EQ(size.nx, 2 * 11);
  EXPECT_EQ(size.ny, 2 * 11);
}

TEST(HangingSize, KeepsTheProportionsOfUnequalTiles) {
  const Decomposition tiles{Partition::of_widths({10, 30}, false), Partition::even(8, 2, false)};
  EXPECT_EQ(hanging_size({tiles}, Mode::blocking, 299 * sizeof(double)).nx, 400);
}

}  // namespace
}  // namespace halolab::app
