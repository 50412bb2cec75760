#pragma once

#include "halolab/solver/kernels/cost.hpp"

namespace halolab {

// A visit to the finest level has a ring for each half-sweep, one for the residual and one for
// restriction.
inline constexpr int rings_of_finest_visit = 10;

// Of the coarse levels and the seams. Coarse tiles are taken to stay with their ranks, since they
// merge only once they are narrow.
Footprint geometric_footprint(const SolverShape& shape);

// A preconditioner visits the finest level on its way down and again on its way up.
void count_geometric_cycle(Geometry geometry, bool as_preconditioner, IterationWork& work);

}  // namespace halolab
