#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "halolab/from_input/array_reader.hpp"

// Reading users' HDF5 and NetCDF-4 data as it is meant. Nothing here is collective: each rank that
// calls opens the file for itself. Data that cannot be read rightly throws an Error that says why.
namespace halolab::io {

using labels::Remarks;

// The checks that concern the whole dataset, which one rank makes before any reads it. Each remark
// names the dataset.
Remarks inspect(const StoredArray& array, const labels::Target& target);

// The reader that the program gives to build_problem().
const ArrayReader& datasets();
// One for many small tiles. It keeps its datasets open, so that no chunk is unpacked twice.
std::unique_ptr<const ArrayReader> datasets_for_sampling();

// The PositionReader that the program gives to load_config().
// Centres give way to the true edges, where the file has those beside them.
labels::Positions read_positions(const StoredArray& array);
// What such a dataset says of itself, without its values.
labels::Coordinate describe_positions(const StoredArray& array);

// The files that reading the array depends on, as far as they can be found. It does not throw.
std::vector<std::filesystem::path> files_behind(const StoredArray& array);

}  // namespace halolab::io
