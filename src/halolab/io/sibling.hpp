#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

// Where a job writes when its target holds another job's work.
namespace halolab::io {

// FNV-1a, which is the same on any machine.
std::uint64_t hash_of(std::string_view text);

// STEM.HASH.h5 for STEM.h5, in the folder that really holds the target. `owner` is what is hashed.
std::filesystem::path sibling_of(const std::filesystem::path& target, std::string_view owner);

// The siblings that exist, of any owner, in alphabetical order.
std::vector<std::filesystem::path> siblings_of(const std::filesystem::path& target);

}  // namespace halolab::io
