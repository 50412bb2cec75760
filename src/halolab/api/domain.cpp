#include "halolab/api/domain.hpp"

#include <fmt/core.h>

#include <cmath>

#include "halolab/mesh/tiling.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// MPI and Kokkos would each abort the caller's program over these.
MPI_Comm usable(MPI_Comm comm) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  require(started != 0 && ended == 0, "MPI must be initialised before halolab is used");
  require(Kokkos::is_initialized(), "Kokkos must be initialised before halolab is used");
  require(comm != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");
  return comm;
}

void require_sound(const Grid& grid, const Boundaries& sides) {
  for (const Axis& axis : {grid.x, grid.y}) {
    require(axis.cells >= 1 && axis.cells <= max_cells_per_axis,
            fmt::format("an axis needs from 1 to {} cells", max_cells_per_axis));
    require(axis.spacing() > 0 && std::isnormal(axis.spacing() * axis.spacing()),
            "an axis must run from a lower to a higher finite coordinate");
  }
  for (const Side edge : edges) {
    const Boundary& side = sides[edge];
    require(side.type != BoundaryType::robin || (side.alpha > 0 && std::isfinite(side.alpha)),
            fmt::format("the Robin boundary at the {} needs alpha > 0", name(edge)));
    require(side.type == BoundaryType::robin || side.alpha == 0,
            fmt::format("the {} side is not Robin and has no alpha; give its values to solve()",
                        name(edge)));
    require(side.type != BoundaryType::periodic || sides[opposite(edge)].type == side.type,
            fmt::format("the {} side is periodic, so the {} side must be too", name(edge),
                        name(opposite(edge))));
  }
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
  Decomposition tiles{Partition::of_widths(widths.x, ring_x),
                      Partition::of_widths(widths.y, ring_y)};
  require(tiles.box() == grid.box(), "the tile widths must add up to the grid's cells");
  require(tiles.ranks() == ranks,
          fmt::format("the widths make {} tiles, but there are {} ranks", tiles.ranks(), ranks));
  return tiles;
}

}  // namespace

DomainParts::DomainParts(MPI_Comm parent, const Grid& whole, const Boundaries& sides,
                         const TileWidths& widths)
    : comm(usable(parent)), grid(whole), boundaries(sides) {
  mpi::agree(comm, [&] {
    require_sound(grid, boundaries);
    decomposition = decomposed(grid, boundaries, widths, comm.size());
  });
}

Field DomainParts::field_of(const Array& array, std::string_view what) const {
  const Box cells = tile();
  const int margin = array.extent_int(0) - cells.y.size();
  if (margin < 0 || margin % 2 != 0 || array.extent_int(1) != cells.x.size() + margin) {
    throw Error(Fault::input,
                fmt::format("{} has extents ({}, {}) on rank {}, where a halo of h cells would "
                            "give ({} + 2h, {} + 2h)",
                            what, array.extent(0), array.extent(1), comm.rank(), cells.y.size(),
                            cells.x.size()));
  }
  if (!array.span_is_contiguous()) {
    throw Error(Fault::input, fmt::format("{} must not have padded rows", what));
  }
  return {array, cells, margin / 2, Padding::none};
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
