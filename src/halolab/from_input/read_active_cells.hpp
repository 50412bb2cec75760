#pragma once

#include <functional>

#include "halolab/from_input/array_reader.hpp"
#include "halolab/mesh/active_cells.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Is told again and again what share of its cells this process has read.
using ShareRead = std::function<void(double)>;

// The cells of the whole grid where a field is not 0. The ranks of `comm` share the reading; if it
// is null, this needs neither MPI nor Kokkos. Throws if no cell is active.
ActiveCells read_active_cells(const mpi::Communicator* comm, const Config& config,
                              const FieldInput& field, const ArrayReader& arrays,
                              const ShareRead& tell);

}  // namespace halolab
