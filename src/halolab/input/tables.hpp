#pragma once

#include "halolab/input/config.hpp"
#include "halolab/input/entry.hpp"

namespace halolab {

// Checks every table of an input whose keys are known and whose defaults are filled in.
// `config` comes with its file and its constants.
void read_tables(const Entry& root, Config& config);

}  // namespace halolab
