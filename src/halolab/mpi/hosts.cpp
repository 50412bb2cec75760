#include "halolab/mpi/hosts.hpp"

#include <sstream>

#include "halolab/mpi/placement.hpp"

namespace halolab::mpi {

Nodes gather_nodes(const Communicator& comm) {
  const std::vector<int> leaders = comm.all_gather(comm.node().leader);
  Nodes nodes{std::vector<int>(comm.size())};
  for (int rank = 0, count = 0; rank < comm.size(); ++rank) {
    nodes.of_rank[rank] = leaders[rank] == rank ? count++ : nodes.of_rank[leaders[rank]];
  }
  return nodes;
}

Hosts gather_hosts(const Communicator& comm) {
  std::string lines;
  for (const std::string& line : comm.gather(comm.node().rank == 0 ? host_name() + '\n' : "")) {
    lines += line;
  }
  comm.broadcast(lines);
  Hosts hosts{gather_nodes(comm), {}};
  std::istringstream stream(lines);
  for (std::string name; std::getline(stream, name);) hosts.names.push_back(name);
  return hosts;
}

}  // namespace halolab::mpi
