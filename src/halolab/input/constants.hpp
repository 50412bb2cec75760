#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "halolab/input/entry.hpp"

namespace halolab {

// Works out the [constants] table, whose entries may use each other in any order. `constants` must
// be the ones that the entry reads numbers with.
void read_constants(const Entry& table, Constants& constants);

// A misspelt --set constants.NAME or data.NAME would otherwise define a name that changes nothing.
// `in_file` are the names that the table had before any --set.
void refuse_idle_names(const Entry& root, std::string_view table,
                       const std::vector<std::string>& in_file);

}  // namespace halolab
