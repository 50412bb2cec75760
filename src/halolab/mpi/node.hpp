#pragma once

#include <vector>

#include "halolab/mpi/handle.hpp"

namespace halolab::mpi {

// The CPUs that the calling thread may run on.
std::vector<int> allowed_cpus();

// The ranks that share this rank's memory.
struct Node {
  int rank = 0;  // among them
  int ranks = 1;
  int cpus = 1;    // that any of them may run on
  int leader = 0;  // the lowest of their ranks in the whole communicator, which names the node
};

// Collective.
Node find_node(MPI_Comm comm);

}  // namespace halolab::mpi
