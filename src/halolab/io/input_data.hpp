#pragma once

#include <filesystem>
#include <vector>

#include "halolab/io/dataset.hpp"

// An input's data files. Nothing here is collective.
namespace halolab {

using io::datasets;

// On one rank, before any field is built. Throws if a dataset cannot be read rightly.
io::Remarks inspect_data(const Config& config);

// The input file, the data files that it names, and those that they lead to.
std::vector<std::filesystem::path> files_read(const Config& config);

}  // namespace halolab
