#pragma once

#include "halolab/solver/assembly/reaction.hpp"
#include "halolab/solver/assembly/walls.hpp"

// What a solution carries. Both are collective, and need u's halo.
namespace halolab {

// -k grad u on each cell's face on the `lower` side, which is the left or the bottom. The halo
// holds the opposite face of the tile's last cell.
Field flux_of(Level& level, const Walls& walls, const Iterate& u, Side lower);

Flows flows_of(const Level& level, const Walls& walls, const Reaction& reaction, const Iterate& u,
               int parts, int regions);

}  // namespace halolab
