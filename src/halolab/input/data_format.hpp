#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace halolab {

// For a data file in a well-known format other than HDF5: what it is, and a command that converts
// it.
std::optional<std::string> conversion_advice(const std::filesystem::path& file);

}  // namespace halolab
