#pragma once

#include <vector>

#include "halolab/io/hdf5_handle.hpp"
#include "halolab/solver/model/outcome.hpp"

// The group /history, which outputs and checkpoints both have.
namespace halolab::io {

void write_history(const hdf5::File& file, const std::vector<Check>& history);
std::vector<Check> read_history(const hdf5::File& file);

}  // namespace halolab::io
