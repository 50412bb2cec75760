#pragma once

#include "halolab/input/labels/encoding.hpp"
#include "halolab/io/data/sources.hpp"

// What a dataset's type, attributes and fill value say of its numbers.
namespace halolab::io {

labels::Encoding own_encoding(const hdf5::Dataset& dataset);
// A virtual dataset also takes for missing what its sources do.
labels::Encoding encoding_of(const FoundDataset& found);

// Whether the writer chose an ordinary number, such as 0 or 1, for the cells that it left out.
bool has_background(const hdf5::Dataset& dataset);
// Whether those cells are read as missing values.
bool gaps_are_missing(const hdf5::Dataset& dataset, const labels::Encoding& encoding);

}  // namespace halolab::io
