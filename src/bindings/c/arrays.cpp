#include "arrays.hpp"

#include <fmt/core.h>

#include <cstring>
#include <memory>
#include <utility>

namespace halolab::bindings {
namespace {

AnyArray part_of(const HostField& field, const Box& box) {
  const Cells cells = field.cells();
  return {&cells(box.x.begin, box.y.begin), sizeof(double), static_cast<std::size_t>(box.y.size()),
          static_cast<std::size_t>(box.x.size()), cells.pitch * sizeof(double)};
}

void copy_rows(const AnyArray& from, const AnyArray& to) {
  for (std::size_t row = 0; row < from.rows && from.columns > 0; ++row) {
    std::memcpy(static_cast<std::byte*>(to.data) + row * to.row_bytes,
                static_cast<const std::byte*>(from.data) + row * from.row_bytes,
                from.columns * from.cell_bytes);
  }
}

}  // namespace

AnyArray unchecked(const halolab_array& array) {
  const auto columns = static_cast<std::size_t>(array.nx);
  return {array.data, array.cell_bytes, static_cast<std::size_t>(array.ny), columns,
          array.row_bytes != 0 ? array.row_bytes : columns * array.cell_bytes};
}

AnyArray checked(const halolab_array* array) {
  if (array == nullptr) throw Error(Fault::input, "is a null pointer");
  if (array->nx < 0 || array->ny < 0)
    throw Error(Fault::input, fmt::format("has {} rows of {} cells", array->ny, array->nx));
  // An empty one is refused later, for its shape and on all ranks.
  if (array->nx == 0 || array->ny == 0) return {nullptr, sizeof(double), 0, 0, 0};
  AnyArray cells = unchecked(*array);
  if (const auto fault = cells.fault_in_layout()) throw Error(Fault::input, *fault);
  return cells;
}

AnyArray copy_of(const AnyArray& array) {
  const std::size_t row_bytes = array.columns * array.cell_bytes;
  const std::shared_ptr<std::byte[]> cells =
      std::make_unique_for_overwrite<std::byte[]>(array.rows * row_bytes);
  AnyArray copy{cells.get(), array.cell_bytes, array.rows, array.columns, row_bytes, cells};
  copy_rows(array, copy);
  return copy;
}

void require_shape(std::size_t rows, std::size_t columns, const Box& box) {
  if (std::cmp_equal(rows, box.y.size()) && std::cmp_equal(columns, box.x.size())) return;
  throw Error(
      Fault::input,
      fmt::format("has the wrong shape: it must have {} rows (y) of {} columns (x), not {} of {}",
                  box.y.size(), box.x.size(), rows, columns));
}

void require_doubles(const AnyArray& array, const Box& box) {
  if (array.cell_bytes != sizeof(double))
    throw Error(Fault::input,
                fmt::format("must hold doubles, not cells of {} bytes", array.cell_bytes));
  require_shape(array.rows, array.columns, box);
}

void write_box(const HostField& field, const Box& box, const AnyArray& to) {
  copy_rows(part_of(field, box), to);
}

const GivenArrays::Given& GivenArrays::find(const StoredArray& array) const {
  const auto found = by_name.find(array.dataset);
  if (found == by_name.end()) throw Error(Fault::input, "names a dataset; give the array itself");
  return found->second;
}

void GivenArrays::read_tile(const StoredArray& array, const Grid&, const HostField& field) const {
  const Given& given = find(array);
  if (const auto* mask = std::get_if<std::shared_ptr<const Mask>>(&given))
    return (*mask)->write_to(field);
  require_doubles(std::get<AnyArray>(given), field.tile());
  copy_rows(std::get<AnyArray>(given), part_of(field, field.tile()));
}

std::vector<double> GivenArrays::read_line(const StoredArray& array, const labels::Target&,
                                           const Range& part) const {
  const auto& line = std::get<AnyArray>(find(array));
  if (line.cell_bytes != sizeof(double) || line.rows != 1 ||
      std::cmp_not_equal(line.columns, part.size())) {
    throw Error(
        Fault::input,
        fmt::format(
            "must be a list of {} numbers, one for each of the tile's faces along that side",
            part.size()));
  }
  const auto* const first = static_cast<const double*>(line.data);
  return {first, first + part.size()};
}

}  // namespace halolab::bindings
