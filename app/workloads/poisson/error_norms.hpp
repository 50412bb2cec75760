#pragma once

#include "halolab/field/field.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/model/outline.hpp"

namespace halolab::app {

struct ErrorNorms {
  double max = 0.0;
  double rms = 0.0;  // in which each cell counts by its area
};

// Cells that are NaN, as holes are, do not count. Collective, and the same bits on any tiles.
ErrorNorms error_norms(const mpi::Communicator& comm, const Field& error, const Outline& outline);

}  // namespace halolab::app
