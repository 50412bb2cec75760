#include "halolab/api/domain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "halolab/field/floating_point.hpp"
#include "halolab/mesh/tiling.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/callers_tiles.hpp"
#include "halolab/mpi/lifetime.hpp"

namespace halolab {
namespace {

MPI_Comm usable(MPI_Comm comm) {
  mpi::require_usable(comm);
  require(Kokkos::is_initialized(), "Kokkos must be initialised before halolab is used");
  return comm;
}

void require_sound(const Grid& grid, const Boundaries& sides) {
  constexpr double finest_spacing = 1e-154;  // whose square is about the least double
  require(validate_axis("grid.x", grid.x, finest_spacing));
  require(validate_axis("grid.y", grid.y, finest_spacing));
  for (const Side side : edges)
    require(validate_condition(fmt::format("boundary.{}", name(side)), sides[side]));
  require(validate_rings(sides));
}

Decomposition decomposed(const Grid& grid, const Boundaries& sides, const TileWidths& widths,
                         int ranks) {
  const bool ring_x = periodic_x(sides);
  const bool ring_y = periodic_y(sides);
  if (widths.x.empty() && widths.y.empty()) {
    const auto possible = tilings(grid.x.cells, grid.y.cells, ranks, ring_x, ring_y);
    require(!possible.empty(), fmt::format("{} x {} cells cannot be cut into {} tiles",
                                           grid.x.cells, grid.y.cells, ranks));
    return {Partition::even(grid.x.cells, possible[0].px, ring_x),
            Partition::even(grid.y.cells, possible[0].py, ring_y)};
  }
  require(!widths.x.empty() && !widths.y.empty(),
          fmt::format("TileWidths needs both x and y, or neither; for no cut along {0}, give {0} = "
                      "{{{1}}}",
                      widths.x.empty() ? 'x' : 'y', (widths.x.empty() ? grid.x : grid.y).cells));
  require(validate_widths("widths.x", widths.x, grid.x));
  require(validate_widths("widths.y", widths.y, grid.y));
  Decomposition tiles{Partition::of_widths(widths.x, ring_x),
                      Partition::of_widths(widths.y, ring_y)};
  require(tiles.ranks() == ranks,
          fmt::format("the widths make {} tiles, but there are {} ranks", tiles.ranks(), ranks));
  return tiles;
}

}  // namespace

DomainParts::DomainParts(MPI_Comm parent, const Grid& whole, const Boundaries& sides,
                         const TileWidths& widths)
    : comm(usable(parent)), grid(whole), boundaries(sides) {
  const DefaultFloatingPoint arithmetic(DefaultFloatingPoint::this_thread);
  mpi::agree(comm, [&] { require_sound(grid, boundaries); });
  TileWidths cuts = widths;
  const auto rank_map = mpi::follow_tile_offsets(comm, grid, widths.tile_offset, cuts.x, cuts.y);
  mpi::agree(comm, [&] {
    decomposition = decomposed(grid, boundaries, cuts, comm.size());
    if (!cuts.x.empty())
      decomposition.rank_map =
          rank_map ? *rank_map : mpi::rank_map_by_topology(comm, decomposition);
  });
}

Cells DomainParts::cells_of(const Array& array, std::string_view what) const {
  const Box cells = tile();
  const int margin = array.extent_int(0) - cells.y.size();
  if (margin < 0 || margin % 2 != 0 || array.extent_int(1) != cells.x.size() + margin) {
    throw Error(Fault::input,
                fmt::format("{} has extents ({}, {}) on rank {}, where a halo of h cells would "
                            "give ({} + 2h, {} + 2h)",
                            what, array.extent(0), array.extent(1), comm.rank(), cells.y.size(),
                            cells.x.size()));
  }
  const Box haloed = cells.grown(margin / 2);
  const int pitch = std::max(static_cast<int>(array.stride(0)), haloed.x.size());
  return Cells::over(array.data(), {{haloed.x.begin, haloed.x.begin + pitch}, haloed.y});
}

Domain::Domain(MPI_Comm comm, const Grid& grid, const Boundaries& boundaries,
               const TileWidths& widths)
    : parts_(std::make_shared<Parts>(comm, grid, boundaries, widths)) {}

const Grid& Domain::grid() const { return parts_->grid; }
Box Domain::tile() const { return parts_->tile(); }

Array Domain::make_array(int halo) const {
  require(halo >= 0, "a halo cannot be negative");
  const Box cells = tile().grown(halo);
  return Array("halolab::array", cells.y.size(), cells.x.size());
}

}  // namespace halolab
