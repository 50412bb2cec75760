#include "halolab/solver/acceptance.hpp"

#include "halolab/solver/methods/aggregation/hierarchy.hpp"

namespace halolab {

Acceptance accept_equation(const mpi::Communicator& comm, const Distribution& distribution,
                           const Equation& equation, const SolverOptions& options) {
  const Outline outline = equation.outline();
  const MethodSpec method = validated_method(options, outline);
  const Box tile = distribution.decomposition.tile(comm.rank());
  const Metric metric = metric_of(outline, tile.grown(distribution.halo + 1));
  Acceptance accepted{options, method, metric, material_of(comm, tile, equation, metric)};
  if (accepted.needs_hierarchy()) aggregation::require_room_for(distribution.decomposition);
  return accepted;
}

}  // namespace halolab
