#pragma once

#include <cstdint>
#include <vector>

#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"

// Which ranks have which cells of a coarse level.
namespace halolab::aggregation {

// The tiles of the level below `fine`, which has so many unknowns. They start on even cells, so
// that none of their own blocks is parted, and they merge once they have too few unknowns to be
// worth it.
Decomposition coarse_tiles(const Decomposition& fine, std::int64_t unknowns);

// Coarse cells that one rank has the children of, and another works on.
struct Route {
  int peer;
  Box touched;  // by the children's rank, which needs their corrections
  Box made;     // those of them that it adds up and restricts to
};

struct Routes {
  Routes(const Decomposition& fine, const Decomposition& coarse, int rank);

  std::vector<Route> outgoing;  // from this rank's fine tile
  std::vector<Route> incoming;  // to its coarse tile
};

using Messages = std::vector<std::vector<double>>;  // one for each route

// Sends a message along each outgoing route, and returns those of the incoming ones.
Messages send_along(const mpi::Communicator& comm, const Routes& routes, const Messages& messages);

}  // namespace halolab::aggregation
