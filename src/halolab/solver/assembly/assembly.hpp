#pragma once

#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/outer_faces.hpp"

// From an equation to what the loops over cells see of it. Both are collective.
namespace halolab {

// A side without area, and one whose condition changes along it, count as closed here.
Geometry geometry_of(const mpi::Communicator& comm, const Equation& equation,
                     const Material& material, const Metric& metric);

// Gives the finest level its operator.
OuterFaces assemble(Level& level, const Equation& equation);

}  // namespace halolab
