#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

// Nothing here is collective: call it on one rank, inside mpi::agree.
namespace halolab::io {

// Throws unless every target can be written, and is neither an input nor another target under any
// name. It changes none of them, and clears away what killed jobs left beside them.
void check_targets(const std::vector<std::filesystem::path>& targets,
                   const std::vector<std::filesystem::path>& inputs);

// For an HDF5 target, which cannot be a pipe or a device as a report can.
void check_plain_file(const std::filesystem::path& target);

// The file appears whole or not at all. A pipe, a device or /dev/stdout is just written to.
void write_text_file(const std::filesystem::path& target, std::string_view text);

}  // namespace halolab::io
