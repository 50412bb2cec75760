#include "halolab/exchange/any_array.hpp"

#include <fmt/core.h>

#include <utility>

namespace halolab {
namespace {

// A negative number from C comes here as a huge one.
std::ptrdiff_t as_given(std::size_t number) { return static_cast<std::ptrdiff_t>(number); }

}  // namespace

std::optional<std::string> AnyArray::fault_in_layout() const {
  if (data == nullptr) return "has a null pointer for its data";
  if (cell_bytes == 0) return "has cells without a size, or with gaps between them";
  if (as_given(row_bytes) < 0) {
    return fmt::format("must have rows that follow each other, but has row_bytes = {}",
                       as_given(row_bytes));
  }
  if (row_bytes / cell_bytes >= columns) return std::nullopt;
  return fmt::format("has row_bytes = {}, too few for {} cells of {} bytes", row_bytes, columns,
                     cell_bytes);
}

std::optional<std::string> AnyArray::fault_in_shape(const Box& tile, const Halo& widest) const {
  const auto fits = [](std::size_t cells, const Range& own, int halo) {
    const std::size_t ghosts = cells - own.size();
    return ghosts % 2 == 0 && std::cmp_less_equal(ghosts / 2, halo);
  };
  if (fits(columns, tile.x, widest.x) && fits(rows, tile.y, widest.y)) return std::nullopt;
  const Box haloed = tile.grown(widest);
  return fmt::format(
      "has {} rows of {} cells, but the tile has {} rows of {}, and with the exchange's halo {} "
      "rows of {}; an array has that halo or a narrower one, the same on opposite sides",
      as_given(rows), as_given(columns), tile.y.size(), tile.x.size(), haloed.y.size(),
      haloed.x.size());
}

Halo AnyArray::halo_around(const Box& tile) const {
  return {(static_cast<int>(columns) - tile.x.size()) / 2,
          (static_cast<int>(rows) - tile.y.size()) / 2};
}

}  // namespace halolab
