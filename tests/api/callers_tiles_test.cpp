#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "halolab/halolab.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using testing::world;
using Pair = std::array<int, 2>;

// A program's own arrangement: two ranks along y, and the others along x.
class CallersTiles : public ::testing::Test {
 protected:
  static constexpr int width = 6;
  static constexpr int height = 5;

  void SetUp() override {
    if (world().size() < 4) GTEST_SKIP();
  }

  void arrange(bool x_first, bool periodic_x = false) {
    const int x = x_first ? 0 : 1;
    Pair ranks{2, 2};
    Pair periodic{};
    Pair coordinates{};
    ranks[x] = columns_;
    periodic[x] = periodic_x ? 1 : 0;
    cartesian_ = {};
    MPI_Cart_create(world().get(), 2, ranks.data(), periodic.data(), 0, cartesian_.out());
    MPI_Cart_coords(cartesian_.get(), world().rank(), 2, coordinates.data());
    offset_ = {width * coordinates[x], height * coordinates[1 - x]};
  }

  Domain domain(const TileWidths& widths, const Boundaries& sides = {}) const {
    return {cartesian_.get(), grid_, sides, widths};
  }

  // Each rank labels the cells that it takes for its own, and finds its neighbours' labels.
  void expect_own_tiles(const Domain& domain) const {
    const Box own{{offset_[0], offset_[0] + width}, {offset_[1], offset_[1] + height}};
    EXPECT_EQ(domain.tile(), own);
    const Array array("labels", height + 2, width + 2);
    const auto host = Kokkos::create_mirror_view(array);
    const auto cell = [&](int i, int j) -> double& {
      return host(j - own.y.begin + 1, i - own.x.begin + 1);
    };
    for (int j = own.y.begin; j < own.y.end; ++j) {
      for (int i = own.x.begin; i < own.x.end; ++i) cell(i, j) = i + 100 * j;
    }
    Kokkos::deep_copy(array, host);
    HaloExchange(domain).exchange(array);
    Kokkos::deep_copy(host, array);
    const Box filled = own.grown(1).within(grid_.box());
    for (int j = filled.y.begin; j < filled.y.end; ++j) {
      for (int i = filled.x.begin; i < filled.x.end; ++i) EXPECT_EQ(cell(i, j), i + 100 * j);
    }
  }

  void expect_refusal(const TileWidths& widths, const char* words) const {
    EXPECT_THAT([&] { domain(widths); }, ThrowsMessage<SharedError>(HasSubstr(words)));
  }

  int columns_ = world().size() / 2;
  Grid grid_{{width * columns_}, {height * 2}};
  TileWidths widths_{std::vector(columns_, width), {height, height}};
  mpi::Comm cartesian_;
  Pair offset_{};
};

TEST_F(CallersTiles, FollowACartesianCommunicatorInEitherOrderUnlessItIsSquare) {
  for (const bool x_first : {false, true}) {
    arrange(x_first);
    columns_ == 2 ? expect_refusal(widths_, "tile_offset: is needed")
                  : expect_own_tiles(domain(widths_));
  }
}

TEST_F(CallersTiles, FollowTheCoordinateThatIsPeriodic) {
  Boundaries channel;
  channel[Side::left] = channel[Side::right] = {BoundaryType::periodic};
  for (const bool x_first : {false, true}) {
    arrange(x_first, /*periodic_x=*/true);
    expect_own_tiles(domain(widths_, channel));
  }
}

TEST_F(CallersTiles, GoRowByRowWithoutATopology) {
  arrange(/*x_first=*/false);
  expect_own_tiles({world().get(), grid_, {}, widths_});
}

TEST_F(CallersTiles, AreRefusedOnASquareCommunicatorEvenIfUnequal) {
  if (columns_ != 2) GTEST_SKIP();
  arrange(/*x_first=*/true);
  expect_refusal({widths_.x, {3, 7}}, "tile_offset: is needed");
}

TEST_F(CallersTiles, FollowTheirOffsetsWithOrWithoutWidths) {
  arrange(/*x_first=*/true);
  offset_[1] = height - offset_[1];  // from the top down, as no topology would have it
  expect_own_tiles(domain({.tile_offset = offset_}));
  expect_own_tiles(domain({widths_.x, widths_.y, offset_}));
}

TEST_F(CallersTiles, AreRefusedOnAllRanksIfTheirOffsetsMakeNoTiling) {
  arrange(/*x_first=*/true);
  const auto but_on_rank_1 = [&](const std::optional<Pair>& other) {
    return TileWidths{.tile_offset = world().rank() == 1 ? other : offset_};
  };
  expect_refusal(but_on_rank_1(std::nullopt), "ranks give it; all must");
  expect_refusal(but_on_rank_1(Pair{0, 0}), "ranks 0 and 1 both give [0, 0]");
  expect_refusal(but_on_rank_1(Pair{0, 4}), "must line up");
  expect_refusal(but_on_rank_1(Pair{0, 10}), "all must be below 10");
  expect_refusal({.tile_offset = Pair{offset_[0] + 1, offset_[1] + 1}}, "the least must be 0");
  expect_refusal({widths_.x, {4, 6}, offset_}, "[5, 5] cells along y, but the widths say [4, 6]");
}

}  // namespace
}  // namespace halolab
