#pragma once

#include <array>

#include "halolab/names.hpp"

namespace halolab::io {

// How the tiles of a field reach a file.
enum class Writing {
  parallel,  // every rank writes its own
  gather,    // rank 0 gathers and writes them, a field at a time
};

constexpr auto names(Writing) { return std::array{"parallel", "gather"}; }

}  // namespace halolab::io
