#pragma once

#include "halolab/solver/level/footprint.hpp"
#include "halolab/solver/level/iteration_work.hpp"
#include "halolab/solver/methods/method_spec.hpp"
#include "halolab/solver/operator/geometry.hpp"

// The memory and the work of a solver, known without making one.
namespace halolab {

// All that a solver holds while it solves, the fields that it is given included.
Footprint solver_footprint(const MethodSpec& method, const SolverShape& shape);

// A test holds its counts of exchanges and reductions to those of real solves.
IterationWork work_of_iteration(const MethodSpec& method, const SolverOptions& options,
                                const Geometry& geometry, const Distribution& distribution,
                                CouplingSample couplings = {});

}  // namespace halolab
