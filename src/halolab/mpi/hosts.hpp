#pragma once

#include <string>
#include <vector>

#include "halolab/mesh/nodes.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab::mpi {

// Collective.
Nodes gather_nodes(const Communicator& comm);

// The nodes of a job, by name.
struct Hosts {
  Nodes nodes;
  std::vector<std::string> names;

  bool several() const { return names.size() > 1; }
  const std::string& name_of(int rank) const { return names.at(nodes.of(rank)); }
};

// Collective, and the same on all ranks.
Hosts gather_hosts(const Communicator& comm);

}  // namespace halolab::mpi
