#pragma once

#include <string>

#include "halolab/exchange/options.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// The MPI calls that an exchange really makes: "MPI_Irecv, MPI_Isend, MPI_Waitall".
std::string calls_made(Mode mode, mpi::Waiting waiting);

}  // namespace halolab
