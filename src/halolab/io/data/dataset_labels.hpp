#pragma once

#include "halolab/input/labels/orientation.hpp"
#include "halolab/io/hdf5_handle.hpp"

namespace halolab::io {

// What a file says of a dataset's dimensions: through labels, dimension scales, which are NetCDF's
// coordinate variables, auxiliary coordinates, and openPMD's attributes.
labels::ArrayLabels labels_of(const hdf5::Dataset& dataset);

// What a variable of positions says of itself, without its values.
labels::Coordinate describe_coordinate(const hdf5::Dataset& variable);

// The path of the dataset of that name in this one's group, if there is one.
std::optional<std::string> sibling_of(const hdf5::Dataset& dataset, const std::string& name);

// If the dataset is a mesh of openPMD's, or a component of one, this gives names and coordinates to
// those of its dimensions that lack a name. `group` is the path of the group that holds it.
void add_openpmd_labels(const hdf5::Dataset& dataset, const std::string& group,
                        std::vector<labels::Dimension>& dimensions);

}  // namespace halolab::io
