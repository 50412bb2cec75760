#pragma once

#include "halolab/solver/kernels/cost.hpp"

// Both of these take every coarse cell to have one unknown, which is so unless k is rough.
namespace halolab::aggregation {

Footprint footprint_of_levels(const SolverShape& shape);
void count_cycle(const Geometry& geometry, IterationWork& work);

}  // namespace halolab::aggregation
