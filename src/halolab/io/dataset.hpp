#pragma once

#include <filesystem>
#include <vector>

#include "halolab/field/field.hpp"
#include "halolab/input/config.hpp"
#include "halolab/io/data/remarks.hpp"

// Reading users' HDF5 and NetCDF-4 data as it is meant. Nothing here is collective: each rank that
// calls opens the file for itself. Data that cannot be read rightly throws an Error that says why.
namespace halolab::io {

// The checks that concern the whole dataset, which one rank makes before any reads it. `lengths`
// are {ny, nx}, or a side's {length}. Each remark names the dataset.
Remarks inspect(const StoredArray& array, const std::vector<int>& lengths);

// Fills the field's tile from a dataset of nx by ny cells.
void read_tile(const StoredArray& array, int nx, int ny, const HostField& field);

// Part of a dataset of `length` values.
std::vector<double> read_line(const StoredArray& array, int length, const Range& part);

// The files that reading the array depends on, as far as they can be found. It does not throw.
std::vector<std::filesystem::path> files_behind(const StoredArray& array);

}  // namespace halolab::io
