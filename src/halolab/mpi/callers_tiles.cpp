#include "halolab/mpi/callers_tiles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <utility>

#include "halolab/error.hpp"

namespace halolab::mpi {
namespace {

[[noreturn]] void refuse_offsets(const std::string& reason) {
  throw SharedError(Fault::input, "tile_offset: " + reason);
}

// The cuts of one direction, from every rank's offset along it.
Partition cut_at(const std::vector<int>& offsets, char direction, const Axis& axis,
                 std::vector<int>& given_widths) {
  std::vector<int> cuts = offsets;
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  if (cuts.front() != 0 || cuts.back() >= axis.cells) {
    refuse_offsets(fmt::format(
        "along {} the ranks give {} to {}; it counts the cells before a tile, so the least must be "
        "0, and all must be below {}",
        direction, cuts.front(), cuts.back(), axis.cells));
  }
  cuts.push_back(axis.cells);
  std::vector<int> widths(cuts.size() - 1);
  for (std::size_t n = 0; n < widths.size(); ++n) widths[n] = cuts[n + 1] - cuts[n];
  if (!given_widths.empty() && given_widths != widths) {
    refuse_offsets(fmt::format("makes tiles of [{}] cells along {}, but the widths say [{}]",
                               fmt::join(widths, ", "), direction, fmt::join(given_widths, ", ")));
  }
  given_widths = widths;
  return Partition::of_widths(widths, /*periodic=*/false);
}

struct CartesianDimension {
  int ranks;
  bool periodic;
};

// A Cartesian communicator's dimensions of more than one rank, the slowest first. Others have none.
std::vector<CartesianDimension> cartesian_dimensions(const Communicator& comm) {
  int topology = MPI_UNDEFINED;
  if (comm.size() > 1) check(MPI_Topo_test(comm.get(), &topology));
  if (topology != MPI_CART) return {};
  int count = 0;
  check(MPI_Cartdim_get(comm.get(), &count));
  std::vector<int> ranks(count);
  std::vector<int> periodic(count);
  std::vector<int> coordinates(count);
  check(MPI_Cart_get(comm.get(), count, ranks.data(), periodic.data(), coordinates.data()));
  std::vector<CartesianDimension> dimensions;
  for (int n = 0; n < count; ++n) {
    if (ranks[n] > 1) dimensions.push_back({ranks[n], periodic[n] != 0});
  }
  return dimensions;
}

bool first_runs_along_x(const std::vector<CartesianDimension>& dimensions,
                        const Decomposition& tiles) {
  if (dimensions.size() != 2 || dimensions[0].ranks != tiles.x.tiles()) return false;
  if (tiles.x.tiles() != tiles.y.tiles()) return true;
  if (dimensions[0].periodic != dimensions[1].periodic && tiles.x.periodic() != tiles.y.periodic())
    return dimensions[0].periodic == tiles.x.periodic();
  throw Error(Fault::input,
              fmt::format("tile_offset: is needed, since a Cartesian communicator of {0} by {0} "
                          "ranks does not tell which of its coordinates runs along x; on each "
                          "rank, give the cells before its tile along x and y",
                          tiles.x.tiles()));
}

}  // namespace

std::optional<RankMap> follow_tile_offsets(const Communicator& comm, const Grid& grid,
                                           const std::optional<TileOffset>& offset,
                                           std::vector<int>& x_widths, std::vector<int>& y_widths) {
  const int givers = comm.reduced(offset ? 1 : 0, MPI_SUM);
  if (givers == 0) return std::nullopt;
  if (!offset || givers != comm.size())
    refuse_offsets(fmt::format("only {} of the {} ranks give it; all must", givers, comm.size()));
  const std::vector<int> along_x = comm.all_gather((*offset)[0]);
  const std::vector<int> along_y = comm.all_gather((*offset)[1]);
  const Partition x = cut_at(along_x, 'x', grid.x, x_widths);
  const Partition y = cut_at(along_y, 'y', grid.y, y_widths);
  if (std::int64_t{x.tiles()} * y.tiles() != comm.size()) {
    refuse_offsets(fmt::format(
        "makes {} by {} tiles for {} ranks; each needs its own, and the tiles must line up in "
        "columns and rows",
        x.tiles(), y.tiles(), comm.size()));
  }
  constexpr int nobody = -1;
  std::vector<int> rank_at(comm.size(), nobody);
  for (int rank = 0; rank < comm.size(); ++rank) {
    const int place = x.tiles() * y.tile_of_cell(along_y[rank]) + x.tile_of_cell(along_x[rank]);
    if (const int other = std::exchange(rank_at[place], rank); other != nobody) {
      refuse_offsets(fmt::format("ranks {} and {} both give [{}, {}]; each needs its own tile",
                                 other, rank, along_x[rank], along_y[rank]));
    }
  }
  return RankMap(std::move(rank_at));
}

RankMap rank_map_by_topology(const Communicator& comm, const Decomposition& tiles) {
  if (!first_runs_along_x(cartesian_dimensions(comm), tiles)) return {};
  const int columns = tiles.x.tiles();
  std::vector<int> rank_at(comm.size());
  for (int place = 0; place < comm.size(); ++place)
    rank_at[place] = tiles.y.tiles() * (place % columns) + place / columns;
  return RankMap(std::move(rank_at));
}

}  // namespace halolab::mpi
