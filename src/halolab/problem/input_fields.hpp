#pragma once

#include <string>

#include "halolab/input/config.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/problem.hpp"

// Numbers, expressions and datasets as values on this rank's tile. All of this is collective, and
// throws a SharedError that names the first cell whose value is not allowed.
namespace halolab {

enum class Allowed { finite, not_negative, finite_or_nan };

// The halo is zero.
Field build_field(const mpi::Communicator& comm, const Config& config,
                  const Decomposition& decomposition, const FieldInput& input,
                  const std::string& label, int halo, Allowed allowed = Allowed::finite);

WallValues build_walls(const mpi::Communicator& comm, const Config& config,
                       const Decomposition& decomposition);

}  // namespace halolab
