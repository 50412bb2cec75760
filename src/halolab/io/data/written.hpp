#pragma once

#include <optional>

#include "halolab/io/hdf5_handle.hpp"

namespace halolab::io {

// HDF5 reads what was never written as fill values, without a word. This throws instead, if that
// goes for any of the part that is `used`, or else of the whole. It leaves out a virtual dataset's
// sources, and cannot see gaps within a chunk or a contiguous dataset. Where `gaps_are_missing`,
// what was left out will be found among the missing values instead.
void require_written(const hdf5::Dataset& dataset, const std::optional<hdf5::Space>& used,
                     bool gaps_are_missing);

}  // namespace halolab::io
