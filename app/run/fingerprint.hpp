#pragma once

#include "halolab/from_input/build_problem.hpp"
#include "halolab/io/checkpoint.hpp"

namespace halolab {

// All that decides a solve's iterates, by value: a rewritten formula for the same source matches,
// and a changed data file of the same name does not. Collective; call it before the solve.
io::Fingerprint fingerprint_of(const mpi::Communicator& comm, const Config& config,
                               const Problem& problem);

}  // namespace halolab
