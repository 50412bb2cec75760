#include "halolab/field/scatter.hpp"

#include <gtest/gtest.h>

#include "support/random.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using testing::world;

// Row-major cells of `box`: numbered inside `part`, and -1 around it.
template <class T>
std::vector<T> numbered_array(const Box& box, const Box& part) {
  std::vector<T> cells;
  for (int j = box.y.begin; j < box.y.end; ++j) {
    for (int i = box.x.begin; i < box.x.end; ++i) {
      cells.push_back(static_cast<T>(part.contains(i, j) ? 1000 * j + i : -1));
    }
  }
  return cells;
}

template <class T>
void expect_scatter_and_gather(const Decomposition& decomposition, int halo, ScatterMethod method) {
  const Box grid = decomposition.box();
  const Box tile = decomposition.tile(world().rank());
  const ScatterArrays arrays{grid.grown(1), tile.grown(halo)};
  const TileScatter types(world(), decomposition, arrays, mpi::type_of<T>(), method);
  const Box on_root = world().is_root() ? arrays.whole : Box{};

  const auto whole = numbered_array<T>(on_root, grid);
  auto local = numbered_array<T>(arrays.local, {});
  types.scatter(whole.data(), local.data());
  EXPECT_EQ(local, numbered_array<T>(arrays.local, tile));

  auto gathered = numbered_array<T>(on_root, {});
  types.gather(local.data(), gathered.data());
  EXPECT_EQ(gathered, whole);
}

// On 8 ranks this is 32×32 on 8×1 with halo 2, which a released MPI library got wrong.
TEST(Scatter, ColumnsFourCellsWideArriveWithEveryCall) {
  const int edge = 4 * world().size();
  const Decomposition columns{Partition::even(edge, world().size(), false),
                              Partition::even(edge, 1, false)};
  const mpi::Waiting usual = world().waiting();
  for (const mpi::Waiting waiting : {mpi::Waiting::block, mpi::Waiting::poll}) {
    world().set_waiting(waiting);
    for (const ScatterMethod method : {ScatterMethod::scatterv, ScatterMethod::alltoallw}) {
      expect_scatter_and_gather<int>(columns, 2, method);
      expect_scatter_and_gather<double>(columns, 2, method);
    }
  }
  world().set_waiting(usual);
}

TEST(Scatter, EqualTilesArriveInEveryArrangement) {
  for (const Tiling& tiling : tilings(100, 100, world().size(), false, false)) {
    const Decomposition equal{Partition::even(5 * tiling.px, tiling.px, false),
                              Partition::even(3 * tiling.py, tiling.py, false)};
    for (int halo = 0; halo <= 3; ++halo) {
      expect_scatter_and_gather<double>(equal, halo, ScatterMethod::scatterv);
    }
  }
}

TEST(Scatter, AnyTilesArriveWithASubarrayEach) {
  testing::Random random(11);
  for (int trial = 0; trial < 25; ++trial) {
    const int nx = random.between(8, 40);
    const int ny = random.between(1, 30);
    const Decomposition tiles = random.decomposition(nx, ny, world().size(), false, false);
    expect_scatter_and_gather<int>(tiles, random.between(0, 3), ScatterMethod::alltoallw);
  }
}

TEST(Scatter, FieldsGetTheirTilesAndZeroHalosAndGatherBack) {
  const Decomposition tiles = testing::Random(5).decomposition(23, 17, world().size(), false, true);
  const auto cells_of = [](const HostField& field, const Box& box) {
    std::vector<double> cells;
    for (int j = box.y.begin; j < box.y.end; ++j) {
      for (int i = box.x.begin; i < box.x.end; ++i) cells.push_back(field.cells()(i, j));
    }
    return cells;
  };
  const HostField whole =
      world().is_root() ? make_host_field("whole", tiles.box(), 3) : HostField{};
  for (int j = 0; j < whole.tile().y.end; ++j) {
    for (int i = 0; i < whole.tile().x.end; ++i) whole.cells()(i, j) = 1000 * j + i + 1;
  }

  const Field local = scatter(world(), tiles, whole, "local", 2);
  auto expected = numbered_array<double>(local.tile().grown(2), tiles.tile(world().rank()));
  for (double& cell : expected) ++cell;
  EXPECT_EQ(cells_of(to_host(local), local.tile().grown(2)), expected);

  const Box all = tiles.box();
  for (const Box& part : {all, Box{{1, all.x.end}, {all.y.end - 1, all.y.end}}}) {
    std::vector<double> gathered(world().is_root() ? part.cells() : 0);
    gather(world(), tiles, to_host(local), part, gathered.data());
    EXPECT_EQ(gathered, cells_of(whole, part.within(whole.tile())));
  }
}

TEST(Scatter, ScattervIsOnlyForEqualTilesAtSmallDisplacements) {
  const auto fits = [](int nx, int ny) {
    const Decomposition halves{Partition::even(nx, 1, false), Partition::even(ny, 2, false)};
    return fits_scatterv(halves, halves.box());
  };
  EXPECT_TRUE(fits(10, 10));
  EXPECT_FALSE(fits(10, 11));
  EXPECT_TRUE(fits(65536, 65534));
  EXPECT_FALSE(fits(65536, 65536));
}

}  // namespace
}  // namespace halolab
