#include "halolab/io/output.hpp"

#include "halolab/io/dataset.hpp"
#include "halolab/io/field_file.hpp"
#include "halolab/io/hdf5_file.hpp"
#include "halolab/io/history.hpp"
#include "io/support.hpp"
#include "support/random.hpp"

namespace halolab::io {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::numbered_field;
using ::testing::UnorderedElementsAre;
using testing::world;

Output numbered_output(const Decomposition& tiles) {
  const Box tile = tiles.tile(world().rank());
  Output output;
  output.positions.grid = {{tiles.x.cells(), -1.0, 2.0}, {tiles.y.cells(), 5.0, 6.0}};
  output.decomposition = tiles;
  output.fields = {{"u", numbered_field(tile, 3, 0.0)}, {"error", numbered_field(tile, 0, 0.25)}};
  output.fluxes = {numbered_field(tile, 1, 0.5), numbered_field(tile, 1, 0.75)};
  output.outcome.history = {{0, 1.0, 2, 3}, {10, 0.5, 4, 1}};
  return output;
}

void expect_numbered_file(const std::filesystem::path& path, int nx, int ny) {
  const auto misnumbered = [&](const char* name, int width, int height, double offset) {
    const HostField whole = make_host_field(name, {{0, width}, {0, height}}, 0);
    datasets().read_tile({path, name}, {{width}, {height}}, whole);
    return testing::misnumbered_cells(whole, offset);
  };
  if (!world().is_root()) return;
  EXPECT_EQ(misnumbered("u", nx, ny, 0.0), 0);
  EXPECT_EQ(misnumbered("error", nx, ny, 0.25), 0);
  EXPECT_EQ(misnumbered("flux_x", nx + 1, ny, 0.5), 0);
  EXPECT_EQ(misnumbered("flux_y", nx, ny + 1, 0.75), 0);
}

// On shared cores, blocking ranks write collectively and polling ones through rank 0.
class Outputs : public ::testing::TestWithParam<std::pair<Writing, mpi::Waiting>> {
 protected:
  void write(const std::string& name, const Output& output) const {
    world().set_waiting(GetParam().second);
    write_output(world(), {folder_ / name}, output, GetParam().first);
    world().set_waiting(usual_);
  }

  mpi::Waiting usual_ = world().waiting();
  testing::ScratchFolder folder_{world()};
};

TEST_P(Outputs, HoldEveryCellAndFace) {
  const Output output =
      numbered_output(testing::Random(3).decomposition(19, 11, world().size(), true, false));
  write("a.h5", output);
  expect_numbered_file(folder_ / "a.h5", 19, 11);
  EXPECT_EQ(read_history(hdf5::open_to_read(folder_ / "a.h5")), output.outcome.history);
  EXPECT_THAT(folder_.listing(), UnorderedElementsAre("a.h5", "a.xdmf"));
}

TEST_P(Outputs, TakeTilesThatNeedUnequalNumbersOfTransfers) {
  std::vector<int> widths(world().size(), 1);
  widths.back() = 1100;
  Output output =
      numbered_output({Partition::of_widths(widths, false), Partition::even(1000, 1, false)});
  output.fields.resize(1);
  output.fluxes.reset();
  write("large.h5", output);
  const HostField mine = make_host_field("u", output.decomposition.tile(world().rank()), 0);
  datasets().read_tile({folder_ / "large.h5", "u"}, {output.positions.grid.x, {1000}}, mine);
  EXPECT_EQ(testing::misnumbered_cells(mine, 0.0), 0);
}

TEST_P(Outputs, MayHaveAnyName) {
  write("12:00 <a&b>.h5",
        numbered_output(testing::Random(4).decomposition(8, 5, world().size(), false, false)));
  expect_numbered_file(folder_ / "12:00 <a&b>.h5", 8, 5);
  EXPECT_THAT(testing::contents(folder_ / "12:00 <a&b>.xdmf"),
              HasSubstr("&#60;a&#38;b&#62;.h5:/u"));
}

INSTANTIATE_TEST_SUITE_P(EachWay, Outputs,
                         ::testing::Values(std::pair{Writing::parallel, mpi::Waiting::block},
                                           std::pair{Writing::parallel, mpi::Waiting::poll},
                                           std::pair{Writing::gather, mpi::Waiting::poll}));

TEST(Pieces, AreWholeRowsUnlessARowIsTooLong) {
  const Box tile{{3, 8}, {10, 13}};
  EXPECT_THAT(pieces(tile, 11), ElementsAre(Box{tile.x, {10, 12}}, Box{tile.x, {12, 13}}));
  EXPECT_THAT(pieces({tile.x, {0, 1}}, 3), ElementsAre(Box{{3, 6}, {0, 1}}, Box{{6, 8}, {0, 1}}));
  EXPECT_THAT(pieces({}, 3), ElementsAre());
}

}  // namespace
}  // namespace halolab::io
