#include "halolab/api/domain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "halolab/field/floating_point.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/lifetime.hpp"
#include "halolab/session/layout.hpp"

namespace halolab {
namespace {

MPI_Comm usable(MPI_Comm comm) {
  mpi::require_usable(comm);
  require(Kokkos::is_initialized(), "Kokkos must be initialised before halolab is used");
  return comm;
}

void require_sound(const Grid& grid, const Boundaries& sides, const TileWidths& widths) {
  require(validate_axis("grid.x", grid.x));
  require(validate_axis("grid.y", grid.y));
  for (const Side side : edges)
    require(validate_condition(fmt::format("boundary.{}", name(side)), sides[side]));
  require(validate_rings(sides));
  require(validate_widths("widths.x", widths.x, grid.x));
  require(validate_widths("widths.y", widths.y, grid.y));
}

}  // namespace

DomainParts::DomainParts(MPI_Comm parent, const Grid& whole, const Boundaries& sides,
                         const TileWidths& widths)
    : comm(usable(parent)), grid(whole), boundaries(sides) {
  const DefaultFloatingPoint arithmetic(DefaultFloatingPoint::this_thread);
  mpi::agree(comm, [&] { require_sound(grid, boundaries, widths); });
  const TileRequest request{.x_cells = widths.x, .y_cells = widths.y, .origin = "widths"};
  decomposition = decompose_for_caller(comm, grid, boundaries, request, widths.tile_offset);
}

Cells DomainParts::cells_of(const Array& array, std::string_view what, const Box& cells) const {
  const int columns = array.extent_int(1) - cells.x.size();
  const int rows = array.extent_int(0) - cells.y.size();
  if (columns < 0 || rows < 0 || columns % 2 != 0 || rows % 2 != 0) {
    throw Error(Fault::input,
                fmt::format("{} has extents ({}, {}) on rank {}, where a halo of hx by hy cells "
                            "would give ({} + 2hy, {} + 2hx)",
                            what, array.extent(0), array.extent(1), comm.rank(), cells.y.size(),
                            cells.x.size()));
  }
  const Box haloed = cells.grown({columns / 2, rows / 2});
  const int pitch = std::max(static_cast<int>(array.stride(0)), haloed.x.size());
  return Cells::over(array.data(), {{haloed.x.begin, haloed.x.begin + pitch}, haloed.y});
}

Domain::Domain(MPI_Comm comm, const Grid& grid, const Boundaries& boundaries,
               const TileWidths& widths)
    : parts_(std::make_shared<Parts>(comm, grid, boundaries, widths)) {}

const Grid& Domain::grid() const { return parts_->grid; }
Box Domain::tile() const { return parts_->tile(); }

Array Domain::make_array(const Halo& halo) const {
  require(halo.x >= 0 && halo.y >= 0, "a halo cannot be negative");
  const Box cells = tile().grown(halo);
  return Array("halolab::array", cells.y.size(), cells.x.size());
}

}  // namespace halolab
