#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "halolab/field/field.hpp"
#include "halolab/input/config.hpp"

// Reading users' HDF5 and NetCDF-4 data as it is meant. Nothing here is collective: each rank that
// calls opens the file for itself. Data that cannot be read rightly throws an Error that says why.
namespace halolab::io {

using labels::Remarks;

// The checks that concern the whole dataset, which one rank makes before any reads it. Each remark
// names the dataset.
Remarks inspect(const StoredArray& array, const labels::Target& target);

// Fills the field's tile from a dataset of nx by ny cells. A missing value is read as NaN.
void read_tile(const StoredArray& array, int nx, int ny, const HostField& field);

// Part of a dataset of `length` values.
std::vector<double> read_line(const StoredArray& array, const labels::Target& side,
                              const Range& part);

// "its element [5, 2] is -9999, its _FillValue", if a marker is why cell (i, j) was read as NaN. A
// side's faces count as a row of cells.
std::optional<std::string> why_missing(const StoredArray& array, const labels::Target& target,
                                       int i, int j);

// The files that reading the array depends on, as far as they can be found. It does not throw.
std::vector<std::filesystem::path> files_behind(const StoredArray& array);

}  // namespace halolab::io
