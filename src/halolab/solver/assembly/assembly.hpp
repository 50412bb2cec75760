#pragma once

#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/reaction.hpp"
#include "halolab/solver/assembly/walls.hpp"

// From an equation to what the loops over cells see of it, and from u back to flows. All of this is
// collective.
namespace halolab {

// A side without area, and one whose condition changes along it, count as closed here.
Geometry geometry_of(const mpi::Communicator& comm, const Equation& equation,
                     const Material& material, const Metric& metric);

// Gives the finest level its operator: the separable one, if that is given.
OuterFaces assemble(Level& level, const Equation& equation,
                    const std::optional<SeparableOperator>& separable = {});

// -k grad u on each cell's face on the `lower` side, which is the left or the bottom. The halo
// holds the opposite face of the tile's last cell. This and the next need u's halo.
Field flux_of(Level& level, const Walls& walls, const Iterate& u, Side lower);
Flows flows_of(const Level& level, const Walls& walls, const Reaction& reaction, const Iterate& u,
               int parts, int regions);

}  // namespace halolab
