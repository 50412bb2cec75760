#pragma once

#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/model/equation.hpp"
#include "halolab/solver/operator/separable.hpp"

// Both of these are collective.
namespace halolab {

// Looks at the cells and the walls' faces, and notes in the equation what does not vary, and
// whether there are holes. It changes no value.
void survey(const mpi::Communicator& comm, Equation& equation);

// The equation must be separable along that direction.
SeparableOperator separated(const mpi::Communicator& comm, const Decomposition& tiles,
                            const Equation& equation, Along along);

}  // namespace halolab
