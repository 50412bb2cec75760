#include <gtest/gtest.h>

#include <stdexcept>

#include "halolab/halolab.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

// Each cell holds its global index, and a ghost that stands for none holds -1.
void expect_ghosts_filled(const Domain& domain, const Boundaries& sides, int halo, Mode mode) {
  const Grid& grid = domain.grid();
  const auto label = [&](int i, int j) {
    const bool exists = (periodic_x(sides) || grid.box().x.contains(i)) &&
                        (periodic_y(sides) || grid.box().y.contains(j));
    return exists ? wrapped(i, grid.x.cells) + 100.0 * wrapped(j, grid.y.cells) : -1.0;
  };
  const Array array = domain.make_array(halo);
  const auto host = Kokkos::create_mirror(array);
  const Box cells = domain.tile().grown(halo);
  const auto for_each = [&](const auto& body) {
    for (int j = cells.y.begin; j < cells.y.end; ++j) {
      for (int i = cells.x.begin; i < cells.x.end; ++i) {
        body(i, j, host(j - cells.y.begin, i - cells.x.begin));
      }
    }
  };
  for_each([&](int i, int j, double& u) { u = domain.tile().contains(i, j) ? label(i, j) : -1; });
  Kokkos::deep_copy(array, host);

  HaloExchange halos(domain, halo, mode);
  halos.start(array);
  halos.finish();

  Kokkos::deep_copy(host, array);
  int wrong = 0;
  for_each([&](int i, int j, double u) { wrong += u == label(i, j) ? 0 : 1; });
  EXPECT_EQ(wrong, 0) << name(mode) << ", halo " << halo;
}

TEST(PublicExchange, FillsEdgesAndCornersOnUnevenTilesInTwoDirections) {
  if (testing::world().size() != 4) GTEST_SKIP() << "it needs 2 x 2 tiles";
  for (const int periodic : {0, 1, 2, 3}) {
    Boundaries sides;
    if (periodic % 2 == 1) sides[Side::left] = sides[Side::right] = {BoundaryType::periodic};
    if (periodic / 2 == 1) sides[Side::bottom] = sides[Side::top] = {BoundaryType::periodic};
    const Domain domain(testing::world().get(), {{23}, {12}}, sides, {{7, 16}, {9, 3}});
    for (const Mode mode : all_modes) {
      if (is_safe(mode)) expect_ghosts_filled(domain, sides, periodic == 0 ? 3 : periodic, mode);
    }
  }
}

// The ranks unwind one after another, so none may wait for the rest. The windows that they leave
// must not crash MPI_Finalize either.
TEST(PublicExchange, UnwindsWithoutWaitingForOtherRanks) {
  const mpi::Communicator& world = testing::world();
  if (world.size() != 4) GTEST_SKIP() << "it leaks, and LeakSanitizer runs on fewer ranks";
  const Domain domain(world.get(), {{12}, {12}});
  const auto fail_in_turn = [&] {
    HaloExchange halos(domain, 1, Mode::rma);
    halos.start(domain.make_array(1));
    for (int turn = 0; turn < world.rank(); ++turn) world.barrier();
    throw std::runtime_error("the caller's own");
  };
  EXPECT_THROW(fail_in_turn(), std::runtime_error);
  for (int turn = world.rank(); turn < world.size(); ++turn) world.barrier();
}

}  // namespace
}  // namespace halolab
