#pragma once

#include "halolab/input/config.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/level/footprint.hpp"

namespace halolab {

// Collective. Throws SharedError if a rank, or the ranks of a node together, cannot have this much
// of the host's memory on top of what they hold. A GPU's own memory is not checked.
void require_memory(const mpi::Communicator& comm, const Footprint& footprint);

// The same, unless the input turns it off.
void require_memory(const mpi::Communicator& comm, const Footprint& footprint,
                    const Config& config);

}  // namespace halolab
