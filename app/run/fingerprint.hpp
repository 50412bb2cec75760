#pragma once

#include "halolab/io/checkpoint.hpp"
#include "halolab/problem/problem.hpp"

namespace halolab {

// All that decides a solve's iterates, by value: a rewritten formula for the same source matches,
// and a changed data file of the same name does not. Collective; call it before the solve.
io::Fingerprint fingerprint_of(const mpi::Communicator& comm, const Config& config,
                               const Problem& problem);

}  // namespace halolab
