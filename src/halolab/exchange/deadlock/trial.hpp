#pragma once

#include <span>

#include "halolab/exchange/layout.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Tries an exchange under a DeadlockWatch, on memory and a communicator of its own. Collective. If
// it deadlocks, its messages are completed, and all ranks throw a SharedError that explains it.
void refuse_if_it_deadlocks(const mpi::Communicator& comm, const Pattern& pattern,
                            std::span<const Layout> layouts, const ExchangeOptions& options);

}  // namespace halolab
