#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "arrays.hpp"

namespace halolab::bindings {

Mask::Mask(const AnyArray& array) : rows_(array.rows), columns_(array.columns) {
  if (array.cell_bytes != sizeof(double) && array.cell_bytes != 1) {
    throw Error(
        Fault::input,
        fmt::format("must hold doubles or single bytes, not cells of {} bytes", array.cell_bytes));
  }
  for (std::size_t row = 0; row < rows_; ++row) {
    const auto* bytes = static_cast<const std::uint8_t*>(array.data) + row * array.row_bytes;
    array.cell_bytes == 1 ? add_runs(bytes, static_cast<int>(row))
                          : add_runs(reinterpret_cast<const double*>(bytes), static_cast<int>(row));
  }
  runs_.shrink_to_fit();
}

template <class Cell>
void Mask::add_runs(const Cell* cells, int row) {
  const Cell* const end = cells + columns_;
  const auto is_inside = [](Cell cell) { return cell != 0; };
  const auto is_plainly_inside = [](Cell cell) { return cell != 0 && std::isfinite(cell); };
  for (const Cell* first = std::find_if(cells, end, is_inside); first != end;) {
    const bool is_plain = is_plainly_inside(*first);
    const Cell* const last = is_plain ? std::find_if_not(first, end, is_plainly_inside) : first + 1;
    runs_.push_back({row,
                     {static_cast<int>(first - cells), static_cast<int>(last - cells)},
                     is_plain ? 1.0F : static_cast<float>(*first)});
    first = std::find_if(last, end, is_inside);
  }
}

void Mask::write_to(const HostField& field) const {
  const Box tile = field.tile();
  require_shape(rows_, columns_, tile);
  const auto start_of = [&](int row) { return &field.cells()(tile.x.begin, tile.y.begin + row); };
  for (int row = 0; row < tile.y.size(); ++row) std::fill_n(start_of(row), columns_, 0.0);
  for (const Run& run : runs_)
    std::fill_n(start_of(run.row) + run.columns.begin, run.columns.size(), run.value);
}

}  // namespace halolab::bindings
