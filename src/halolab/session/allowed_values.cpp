#include "halolab/session/allowed_values.hpp"

#include <fmt/core.h>

#include <cmath>

#include "halolab/field/largest.hpp"

namespace halolab {

std::optional<CellValue> copy_allowed(Cells from, const Field& to, Allowed allowed,
                                      const UnusedCells& unused) {
  const Cells out = to.cells();
  const IsPlain is_plain(allowed);
  // The usual case, which vectorises.
  const auto copy_used = KOKKOS_LAMBDA(int i, int j) {
    const double value = from(i, j);
    out(i, j) = value;
    return is_plain(value) ? 0.0 : 1.0;
  };
  const CoefficientAt region = unused.regions.at();
  const CellBits is_hole = unused.holes.at();
  const bool allows_nan = allowed == Allowed::finite_or_nan;
  const auto copy_any = KOKKOS_LAMBDA(int i, int j) {
    const double value = region(i, j) != 0 ? 0.0 : from(i, j);
    const bool is_allowed = is_plain(value) || (allows_nan && value != value && is_hole(i, j));
    const bool is_excused = !is_allowed && is_hole(i, j);
    out(i, j) = is_excused ? 0.0 : value;
    return is_allowed || is_excused ? 0.0 : 1.0;
  };
  const char* const label = "halolab::problem::copy_allowed";
  const int nx = to.tile().x.end;
  const mpi::Located first = unused.has_cells() ? locate_largest(label, to.tile(), nx, copy_any)
                                                : locate_largest(label, to.tile(), nx, copy_used);
  if (first.value <= 0) return std::nullopt;
  const auto i = static_cast<int>(first.index % nx);
  const auto j = static_cast<int>(first.index / nx);
  return CellValue{i, j, value_on_host(out, i, j)};
}

double value_on_host(Cells cells, int i, int j) {
  double value = 0.0;
  Kokkos::deep_copy(value, Kokkos::View<double, Memory>(&cells(i, j)));
  return value;
}

std::string value_text(double value) {
  return std::isnan(value) ? "NaN" : fmt::format("{:g}", value);
}

std::string cell_text(const Grid& grid, int i, int j) {
  return fmt::format("cell i = {}, j = {} (x = {:g}, y = {:g})", i, j, grid.x.centre(i),
                     grid.y.centre(j));
}

std::string face_text(const Grid& grid, Side side, int i, int j) {
  return offset(side).x != 0 ? fmt::format("face j = {} (y = {:g})", j, grid.y.centre(j))
                             : fmt::format("face i = {} (x = {:g})", i, grid.x.centre(i));
}

std::string fault_text(const Grid& grid, const CellValue& cell, Allowed allowed) {
  return fmt::format("is {} in {}; it must be {}", value_text(cell.value),
                     cell_text(grid, cell.i, cell.j),
                     allowed == Allowed::not_negative ? "finite, and 0 or more" : "finite");
}

}  // namespace halolab
