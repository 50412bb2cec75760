#pragma once

#include "halolab/solver/level.hpp"
#include "halolab/solver/operator/material.hpp"

// From an equation to what the loops over cells see of it. Both are collective.
namespace halolab {

Material material_of(const mpi::Communicator& comm, const Equation& equation);

// Of the finest level.
Operator assemble(Level& level, const Equation& equation);

}  // namespace halolab
