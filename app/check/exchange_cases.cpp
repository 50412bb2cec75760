#include "check/check.hpp"
#include "halolab/exchange/field_exchanger.hpp"
#include "halolab/exchange/transport.hpp"
#include "halolab/field/for_each_cell.hpp"

namespace halolab::check {
namespace {

// Twice, because persistent requests and windows are used again.
Finding exchange_twice(const mpi::Communicator& comm, const Decomposition& decomposition, int halo,
                       const ExchangeOptions& options) {
  const Box grid = decomposition.box();
  const Box tile = decomposition.tile(comm.rank());
  const Box all = tile.grown(halo);
  FieldExchanger exchanger(comm, decomposition, halo, Ghosts::with_corners, options);
  Finding first;
  for (const double fraction : {0.25, 0.5}) {
    const auto expected = [&](int i, int j) -> double {
      const int column = decomposition.x.periodic() ? wrapped(i, grid.x.size()) : i;
      const int row = decomposition.y.periodic() ? wrapped(j, grid.y.size()) : j;
      return grid.contains(column, row) ? number_of(grid, column, row) + fraction : untouched;
    };
    const HostField before = make_host_field("check", tile, halo);
    for (int j = all.y.begin; j < all.y.end; ++j) {
      for (int i = all.x.begin; i < all.x.end; ++i) {
        before.cells()(i, j) = tile.contains(i, j) ? expected(i, j) : untouched;
      }
    }
    const Field field = to_device(before);
    exchanger.exchange(field);
    finish_kernels();
    const HostField after = to_host(field);
    if (!first) first = first_wrong_cell(all, expected, after.cells());
  }
  return first;
}

struct HaloShape {
  int width;  // of a tile
  int height;
  int halo;
  bool periodic_x;
  bool periodic_y;
};

// The last two have rows and columns above the usual eager limits.
constexpr std::array<HaloShape, 5> halo_shapes{{{4, 3, 2, true, true},
                                                {1, 1, 1, true, true},
                                                {5, 4, 1, false, false},
                                                {3000, 3, 3, false, true},
                                                {3, 3000, 3, true, false}}};

Suite exchange_suite(const mpi::Communicator& comm, const ModeSpec& mode, mpi::Waiting waiting) {
  Suite suite{fmt::format("exchange {} ({})", name(mode), name(waiting)), waiting, {}};
  for (const HaloShape& shape : halo_shapes) {
    for (Decomposition tiles : arrangements(comm.size(), shape.width, shape.height, 1)) {
      tiles.x = Partition::even(tiles.x.cells(), tiles.x.tiles(), shape.periodic_x);
      tiles.y = Partition::even(tiles.y.cells(), tiles.y.tiles(), shape.periodic_y);
      for (const Packing packing : {Packing::datatype, Packing::buffer}) {
        const ExchangeOptions options{
            .mode = mode, .packing = packing, .corners = Corners::messages};
        suite.cases.push_back(
            {fmt::format("{}, packing {}", describe(tiles, shape.halo), name(packing)),
             [=, &comm] { return exchange_twice(comm, tiles, shape.halo, options); }});
      }
    }
  }
  // On shared cores, calls that spin cost every rank a time slice, as does making a window or a
  // communicator.
  const bool spins = waiting == mpi::Waiting::block || mode.transport().has_collective_setup;
  if (comm.oversubscribed() && spins) suite.cases.resize(2);
  return suite;
}

}  // namespace

std::vector<Suite> exchange_suites(const mpi::Communicator& comm) {
  std::vector<Suite> suites;
  for (const ModeSpec mode : all_modes()) {
    if (!is_safe(mode)) continue;
    suites.push_back(exchange_suite(comm, mode, mpi::Waiting::block));
    suites.push_back(exchange_suite(comm, mode, mpi::Waiting::poll));
  }
  return suites;
}

}  // namespace halolab::check
