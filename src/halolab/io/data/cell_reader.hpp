#pragma once

#include "halolab/field/field.hpp"
#include "halolab/input/labels/encoding.hpp"
#include "halolab/input/labels/orientation.hpp"
#include "halolab/io/hdf5_data.hpp"

namespace halolab::io {

struct Block {
  hdf5::Shape start;
  hdf5::Shape count;
};

// The elements of a dataset that lie on these cells.
Block block_of(const labels::Orientation& orientation, const Box& box);

// Fills `box` with the dataset's values, unpacked and turned to lie on the grid.
void read_cells(const hdf5::Dataset& dataset, const labels::Encoding& encoding,
                const labels::Orientation& orientation, const Box& box, Cells cells);

}  // namespace halolab::io
