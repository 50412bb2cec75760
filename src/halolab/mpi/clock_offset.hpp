#pragma once

#include <functional>

#include "halolab/measure/clock.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab::mpi {

// Collective. The seconds by which this rank's clock is ahead of rank 0's, to within half a round
// trip for each of the log2(ranks) steps between them. Exactly zero for ranks that read its clock.
double clock_offset(const Communicator& comm, const std::function<double()>& clock = wall_seconds);

}  // namespace halolab::mpi
