#pragma once

#include <cstdint>
#include <vector>

#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/methods/aggregation/blocks.hpp"

// Which ranks have which cells of a coarse level.
namespace halolab::aggregation {

// These are for the level below `fine`, which has so many unknowns. The more of them a cell has,
// the smaller the patches, since no tile is narrower than a patch.
Patches patches_below(const Decomposition& fine, std::int64_t unknowns);
// The tiles part no patch, are as wide as the links' reach, and merge once they have too few
// unknowns to be worth it.
Decomposition coarse_tiles(const Decomposition& fine, std::int64_t unknowns, Patches patches = {},
                           int reach = 1);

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
