#pragma once

#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {

// What is found out about an equation before a solver takes any memory for it.
struct Acceptance {
  SolverOptions options;
  MethodSpec method;
  Metric metric;
  Material material;

  // For the method, or to find the pockets.
  bool needs_hierarchy() const { return method.uses_aggregation || material.has_holes(); }
};

// Collective. It refuses any equation that a set-up could not take, so that an update can keep its
// old solver. It zeroes what counts as zero in the fields, so a solver needs these very ones.
Acceptance accept_equation(const mpi::Communicator& comm, const Distribution& distribution,
                           const Equation& equation, const SolverOptions& options);

}  // namespace halolab
