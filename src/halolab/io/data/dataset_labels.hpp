#pragma once

#include "halolab/input/labels/orientation.hpp"
#include "halolab/io/hdf5_handle.hpp"

namespace halolab::io {

// What a file says of a dataset's dimensions: through labels, dimension scales, which are NetCDF's
// coordinate variables, auxiliary coordinates, and openPMD's attributes.
labels::ArrayLabels labels_of(const hdf5::Dataset& dataset);

}  // namespace halolab::io
