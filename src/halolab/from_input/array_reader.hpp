#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halolab/field/field.hpp"
#include "halolab/input/config.hpp"

namespace halolab {

// Gets at the arrays that an input names: datasets for the program, and a caller's own for the
// bindings. A missing value is read as NaN. Nothing here is collective.
class ArrayReader {
 public:
  virtual ~ArrayReader() = default;

  virtual void read_tile(const StoredArray& array, const Grid& grid,
                         const HostField& field) const = 0;
  // A part of the values along a side.
  virtual std::vector<double> read_line(const StoredArray& array, const labels::Target& side,
                                        const Range& part) const = 0;
  // The marker that made cell (i, j) NaN, if one did. A side's faces count as a row of cells.
  virtual std::optional<std::string> why_missing(const StoredArray&, const labels::Target&,
                                                 int /*i*/, int /*j*/) const {
    return std::nullopt;
  }
};

}  // namespace halolab
