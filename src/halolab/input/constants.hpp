#pragma once

#include <cstddef>

#include "halolab/input/entry.hpp"

namespace halolab {

inline constexpr std::size_t max_constants = 1000;

// Works out the [constants] table, whose entries may use each other in any order. `constants` must
// be the ones that the entry reads numbers with.
void read_constants(const Entry& table, Constants& constants);

}  // namespace halolab
