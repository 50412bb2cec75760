#include <array>

#include "bindings/c_interface.hpp"
#include "halolab/mesh/box.hpp"
#include "support/kokkos_events.hpp"

namespace halolab::testing {
namespace {

TEST_F(CInterface, PutsEachRanksTileAtItsOffset) {
  const int rows = 24 / world().size();
  const int first_row = 24 - rows * (world().rank() + 1);
  const double offset[]{0, static_cast<double>(first_row)};
  succeeds(halolab_set_list(input_, "decomposition.tile_offset", offset, 2));
  succeeds(halolab_solver_create(input_, &solver_));
  succeeds(halolab_solver_tile(solver_, &tile_));
  EXPECT_EQ((std::array{tile_.i, tile_.j, tile_.nx, tile_.ny}),
            (std::array{0, first_row, 37, rows}));

  const halolab_tile haloed{-1, first_row - 1, 39, rows + 2, 0, 0, 1, 1};
  const auto known_in = [&](const Box& box) {
    return Values(haloed, [&](int i, int j) { return box.contains(i, j) ? i + 100.0 * j : -1.0; });
  };
  const Values values = known_in({{0, 37}, {first_row, first_row + rows}});
  halolab_exchange* exchange = nullptr;
  succeeds(halolab_exchange_create(input_, &exchange));
  succeeds(halolab_exchange_halos(exchange, &values.array, 1));
  succeeds(halolab_exchange_destroy(exchange));
  EXPECT_EQ(values.cells, known_in({{0, 37}, {0, 24}}).cells);

  if (world().is_root()) succeeds(halolab_set_number(input_, "decomposition.tile_offset", 0));
  is_refused(halolab_input_tile(input_, &tile_), "tile_offset: must be a list of two");
}

TEST_F(CInterface, ExchangesWithoutTakingArraysToADevice) {
  halolab_exchange* exchange = nullptr;
  succeeds(halolab_exchange_create(input_, &exchange));
  const halolab_tile haloed{tile_.i - 1, tile_.j - 1, tile_.nx + 2, tile_.ny + 2, 0, 0, 1, 1};
  const Values values(haloed, zero);
  succeeds(halolab_exchange_halos(exchange, &values.array, 1));
  {
    const KokkosEvents events;
    succeeds(halolab_exchange_halos(exchange, &values.array, 1));
    EXPECT_THAT(events.copied_from, ::testing::IsEmpty());
    EXPECT_THAT(events.allocated, ::testing::IsEmpty());
  }
  succeeds(halolab_exchange_destroy(exchange));
}

TEST_F(CInterface, ExchangesAHaloForEachDirectionAndNarrowerArrays) {
  const double widths[]{3, 1};
  succeeds(halolab_set_list(input_, "decomposition.halo", widths, 2));
  succeeds(halolab_set_text(input_, "exchange.corners", "phases"));
  is_refused(halolab_solver_create(input_, &solver_),
             "decomposition.halo: a solve takes one width");
  halolab_exchange* exchange = nullptr;
  succeeds(halolab_exchange_create(input_, &exchange));
  const auto known_in = [&](const Box& box, const Halo& halo) {
    const halolab_tile haloed{tile_.i - halo.x,
                              tile_.j - halo.y,
                              tile_.nx + 2 * halo.x,
                              tile_.ny + 2 * halo.y,
                              0,
                              0,
                              1,
                              1};
    return Values(haloed, [&](int i, int j) { return box.contains(i, j) ? i + 100.0 * j : -1.0; });
  };
  const Box own{{tile_.i, tile_.i + tile_.nx}, {tile_.j, tile_.j + tile_.ny}};
  const Values wide = known_in(own, {3, 1});
  const Values narrow = known_in(own, {1, 0});
  const Values too_wide = known_in(own, {3, 2});
  const halolab_array arrays[]{wide.array, narrow.array, too_wide.array};
  is_refused(halolab_exchange_halos(exchange, arrays, 3), "array 3 of the exchange");
  succeeds(halolab_exchange_halos(exchange, arrays, 2));
  succeeds(halolab_exchange_destroy(exchange));
  EXPECT_EQ(wide.cells, known_in({{0, 37}, {0, 24}}, {3, 1}).cells);
  EXPECT_EQ(narrow.cells, known_in({{0, 37}, {0, 24}}, {1, 0}).cells);
}

// The left and right halves of one buffer, so that each array's padding is the other's cells.
TEST_F(CInterface, ExchangesArraysThatShareRows) {
  halolab_exchange* exchange = nullptr;
  succeeds(halolab_exchange_create(input_, &exchange));
  const Box grid{{0, 37}, {0, 24}};
  const Box own{{tile_.i, tile_.i + tile_.nx}, {tile_.j, tile_.j + tile_.ny}};
  const int width = tile_.nx + 2;
  const halolab_tile both{tile_.i - 1, tile_.j - 1, 2 * width, tile_.ny + 2, 0, 0, 1, 1};
  const auto known_in = [&](const Box& box) {
    return Values(both, [&](int i, int j) {
      const int half = (i - both.i) / width;
      return box.contains(i - half * width, j) ? i - half * width + 100.0 * j + half / 2.0 : -1.0;
    });
  };
  Values values = known_in(own);
  halolab_array arrays[]{values.array, values.array};
  arrays[0].nx = arrays[1].nx = width;
  arrays[1].data = &values.cells[width];

  is_refused(halolab_exchange_finish(exchange), "no halo exchange was started");
  is_refused(halolab_exchange_halos(exchange, &values.array, 1), "array 1 of the exchange");
  succeeds(halolab_exchange_start(exchange, arrays, 2));
  world().poll_until([&] {
    int arrived = 1;
    succeeds(halolab_exchange_progress(exchange, &arrived));
    return arrived != 0;
  });
  succeeds(halolab_exchange_finish(exchange));
  EXPECT_EQ(values.cells, known_in(grid).cells);
  succeeds(halolab_exchange_destroy(exchange));
}

}  // namespace
}  // namespace halolab::testing
