#pragma once

#include "halolab/input/config.hpp"
#include "halolab/mesh/nodes.hpp"

// What a Config means for a job of a given size. Nothing here needs MPI.
namespace halolab {

// Throws, naming the tiles that would fit, if those asked for do not.
Decomposition decompose(const Config& config, int ranks, const Nodes& nodes = {});

// The width asked for, or else the fastest, or 1 in an unsafe mode.
int wanted_halo(const Config& config);
// That width, clamped to the narrowest tile.
int chosen_halo(const Config& config, const Decomposition& decomposition);

// Whether rank 0 builds whole fields and scatters them.
bool scatters(const Config& config);

}  // namespace halolab
