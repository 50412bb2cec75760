#pragma once

#include "halolab/input/config.hpp"

// What a Config means for a job of a given size. Nothing here needs MPI.
namespace halolab {

Decomposition decompose(const Config& config, int ranks, const Nodes& nodes = {});
// A solve takes no other. All ranks throw alike.
void require_one_halo(const Config& config);
int chosen_halo(const Config& config, const Decomposition& decomposition);

// Whether rank 0 builds whole fields and scatters them.
bool scatters(const Config& config);

}  // namespace halolab
