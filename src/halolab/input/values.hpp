#pragma once

#include "halolab/input/entry.hpp"

// The kinds of value that several tables have.
namespace halolab {

int read_count(const Entry& entry);
std::filesystem::path read_path(const Entry& entry);
// The config must have its file, its constants and its data.
FieldInput read_field(const Entry& entry, const Config& config);

}  // namespace halolab
