#pragma once

#include "halolab/input/entry.hpp"

namespace halolab {

// Reads [grid], [data], [equation], [boundary], [regions] and [points].
void read_problem(const Entry& root, Config& config);

}  // namespace halolab
