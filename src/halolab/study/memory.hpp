#pragma once

#include "halolab/input/config.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// The most bytes of fields that a rank holds at any one time during a run. Rank 0's include the
// whole field that it scatters or gathers. Needs no MPI.
double estimated_bytes(const Config& config, const Decomposition& decomposition, int halo,
                       int rank);

// Collective. Throws SharedError if a rank, or the ranks of a node together, cannot have this much.
void require_memory(const mpi::Communicator& comm, double bytes);

}  // namespace halolab
