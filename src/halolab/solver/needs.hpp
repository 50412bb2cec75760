#pragma once

#include "halolab/exchange/options.hpp"
#include "halolab/solver/options.hpp"

// What a job can know about its solver before it allocates anything.
namespace halolab {

Method chosen_method(const SolverOptions& options, bool varying_k);
bool has_levels(const SolverOptions& options, bool varying_k);
// Before it is clamped to the narrowest tile.
int fastest_halo(const SolverOptions& options, bool varying_k);
Corners corners_needed(const SolverOptions& options, bool varying_k, int halo);

}  // namespace halolab
