#pragma once

#include <optional>

#include "halolab/field/field.hpp"
#include "halolab/input/config.hpp"
#include "halolab/io/hdf5_data.hpp"

namespace halolab::io {

// Fills `box` with the dataset's values, unpacked and turned to lie on the grid. `wanted` and
// `axes` are as for `orient`. Throws, naming the cell, if a value is missing.
void read_cells(const hdf5::Dataset& dataset, const hdf5::Shape& wanted,
                std::optional<AxisOrder> axes, const Box& box, Cells cells);

}  // namespace halolab::io
