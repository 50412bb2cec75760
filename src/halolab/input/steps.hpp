#pragma once

#include <vector>

#include "halolab/exchange/own_mode.hpp"
#include "halolab/input/entry.hpp"

namespace halolab {

// The calls of a list such as ["isend all", "recv all", "waitall"]. It is refused unless every tile
// sends and receives each of its messages once, and waits for all that it starts.
std::vector<OwnCall> read_steps(const Entry& list);

}  // namespace halolab
