#pragma once

#include <optional>

#include "halolab/input/config.hpp"
#include "halolab/io/data/remarks.hpp"
#include "halolab/io/hdf5_data.hpp"

namespace halolab::io {

// Where one direction of the grid lies in a dataset.
struct Course {
  int dimension = -1;  // none for a direction of one cell
  int length = 1;
  bool reversed = false;

  // From the grid's indices to the dataset's, and equally back.
  int index(int cell) const { return reversed ? length - 1 - cell : cell; }
  Range indices(const Range& cells) const {
    return reversed ? Range{length - cells.end, length - cells.begin} : cells;
  }
};

// How a dataset lies on the grid. The values of a side count as one row.
struct Orientation {
  Course x;
  Course y;

  // Whether y varies fastest in the file.
  bool transposed() const { return x.dimension < y.dimension; }
};

// `wanted` is (ny, nx), or a side's (length). Throws if the dataset does not fit.
Orientation orient(const hdf5::Dataset& dataset, const hdf5::Shape& wanted,
                   std::optional<AxisOrder> axes);

// What that does to the dataset, and the doubts that `axes` would settle.
void describe_orientation(const hdf5::Dataset& dataset, const hdf5::Shape& wanted,
                          std::optional<AxisOrder> axes, Remarks& remarks);

}  // namespace halolab::io
