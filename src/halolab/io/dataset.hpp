#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "halolab/field/field.hpp"

// Reading users' HDF5 data, of any numeric type. Nothing here is collective: each rank that calls
// opens the file for itself. A missing or misshapen dataset throws an Error that says so.
namespace halolab::io {

struct DatasetPath {
  std::filesystem::path file;
  std::string dataset;
};

// Fills the field's tile from a dataset of shape (ny, nx).
void read_tile(const DatasetPath& path, int nx, int ny, const HostField& field);

// Part of a dataset of shape (length). An empty part only checks the dataset.
std::vector<double> read_line(const DatasetPath& path, int length, const Range& part);

}  // namespace halolab::io
