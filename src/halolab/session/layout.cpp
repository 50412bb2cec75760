#include "halolab/session/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "halolab/error.hpp"
#include "halolab/mesh/slabs.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/hosts.hpp"

namespace halolab {
namespace {

TileCounts counts_in(const TileRequest& asked) {
  TileCounts wanted = asked.tiles;
  if (!asked.x_cells.empty()) wanted.px = static_cast<int>(asked.x_cells.size());
  if (!asked.y_cells.empty()) wanted.py = static_cast<int>(asked.y_cells.size());
  return wanted;
}

}  // namespace

void refuse_tiles(const Grid& grid, const TileRequest& asked, int ranks,
                  const std::vector<Tiling>& possible, const TileCounts& most,
                  std::string_view reason) {
  const auto cells = fmt::format("{}x{} cells", grid.x.cells, grid.y.cells);
  if (possible.empty()) {
    throw Error(
        Fault::input,
        fmt::format("{}: {} ranks cannot be arranged so that each has a tile of the {}{}; use {}",
                    asked.grid_origin, ranks, cells, reason,
                    fmt::join(nearest_rank_counts(most.px, most.py, ranks), " or ")));
  }
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> fits;
  for (std::size_t n = 0; n < std::min(possible.size(), most_listed); ++n) {
    fits.push_back(fmt::format("{}x{}", possible[n].px, possible[n].py));
    const std::int64_t dropped = possible[n].dropped(ranks);
    if (dropped > 0) fits.back() += fmt::format(" ({} dropped)", dropped);
  }
  const auto [px, py] = counts_in(asked);
  std::string tiles = fmt::format("{}x{} tiles", px, py);
  if (px == 0) tiles = fmt::format("tiles in {} row(s)", py);
  if (py == 0) tiles = fmt::format("tiles in {} column(s)", px);
  throw Error(Fault::input,
              fmt::format("{}: {} do not fit {} rank(s) on {}{}; these would: {}", asked.origin,
                          tiles, ranks, cells, reason, fmt::join(fits, ", ")));
}

TileRequest suited_to(const MethodSpec& method, const Grid& grid, int ranks, TileRequest asked) {
  if (!method.separates || !asked.leaves_tiles_open()) return asked;
  const LineBlocks blocks(component(grid, across(*method.separates)).cells);
  if (ranks > blocks.count()) return asked;
  (method.separates == Along::x ? asked.y_cells : asked.x_cells) = blocks.tile_widths(ranks);
  return asked;
}

Partition cut_into_tiles(const Axis& axis, const std::vector<int>& widths, int tiles,
                         bool periodic) {
  return widths.empty() ? Partition::even(axis.cells, tiles, periodic)
                        : Partition::of_widths(widths, periodic);
}

Decomposition decompose(const Grid& grid, const Boundaries& sides, const TileRequest& asked,
                        int ranks, const Nodes& nodes) {
  const TileCounts wanted = counts_in(asked);
  const std::vector<Tiling> possible =
      tilings(grid.x.cells, grid.y.cells, ranks, periodic_x(sides), periodic_y(sides));
  for (const Tiling& tiling : possible) {
    if ((wanted.px == 0 || wanted.px == tiling.px) && (wanted.py == 0 || wanted.py == tiling.py)) {
      Decomposition tiles{cut_into_tiles(grid.x, asked.x_cells, tiling.px, periodic_x(sides)),
                          cut_into_tiles(grid.y, asked.y_cells, tiling.py, periodic_y(sides))};
      if (asked.placement == TilePlacement::nodes) tiles.rank_map = rank_map_by_nodes(tiles, nodes);
      return tiles;
    }
  }
  refuse_tiles(grid, asked, ranks, possible, {grid.x.cells, grid.y.cells});
}

Decomposition decompose_for_caller(const mpi::Communicator& comm, const Grid& grid,
                                   const Boundaries& sides, TileRequest asked,
                                   const std::optional<mpi::TileOffset>& offset) {
  const auto by_offsets =
      mpi::follow_tile_offsets(comm, grid, offset, asked.x_cells, asked.y_cells);
  const bool by_nodes = asked.placement == TilePlacement::nodes;
  const Nodes nodes = by_nodes ? mpi::gather_nodes(comm) : Nodes{};
  Decomposition tiles;
  mpi::agree(comm, [&] {
    tiles = decompose(grid, sides, asked, comm.size(), nodes);
    if (by_offsets) {
      tiles.rank_map = *by_offsets;
    } else if (!asked.leaves_tiles_open() && !by_nodes) {
      tiles.rank_map = mpi::rank_map_by_topology(comm, tiles);
    }
  });
  return tiles;
}

int choose_halo(const Decomposition& tiles, const MethodSpec& method, const ModeSpec& mode,
                std::optional<int> asked) {
  // Work is repeated only towards a neighbour, and the widest tile sets the pace.
  const auto is_narrow = [&](const Partition& axis) {
    return (axis.tiles() > 1 || axis.periodic()) && axis.widest() < method.halves_halo_below;
  };
  const int fastest = is_narrow(tiles.x) || is_narrow(tiles.y) ? method.halo / 2 : method.halo;
  return std::min(asked.value_or(is_safe(mode) ? fastest : 1), tiles.narrowest());
}

}  // namespace halolab
