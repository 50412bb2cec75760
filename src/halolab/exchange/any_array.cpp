#include "halolab/exchange/any_array.hpp"

#include <fmt/core.h>

namespace halolab {

std::optional<std::string> AnyArray::fault_in_layout() const {
  if (data == nullptr) return "has a null pointer for its data";
  if (cell_bytes == 0) return "has cells without a size, or with gaps between them";
  if (row_bytes / cell_bytes >= columns) return std::nullopt;
  return fmt::format("has row_bytes = {}, too few for {} cells of {} bytes", row_bytes, columns,
                     cell_bytes);
}

}  // namespace halolab
