#pragma once

#include <filesystem>
#include <vector>

#include "halolab/input/config.hpp"
#include "halolab/io/data/remarks.hpp"

// An input's data files as a whole. Nothing here is collective: call it on one rank.
namespace halolab {

// Comes before any field is built. Throws if a dataset cannot be read rightly.
io::Remarks inspect_data(const Config& config);

// The input file, the data files that it names, and those that they lead to.
std::vector<std::filesystem::path> files_read(const Config& config);

}  // namespace halolab
