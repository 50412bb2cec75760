#pragma once

#include "halolab/mpi/handle.hpp"

namespace halolab::mpi {

// Whether the request is complete, in which case it is released.
inline bool test(MPI_Request& request) {
  int done = 0;
  check(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
  return done != 0;
}

}  // namespace halolab::mpi
