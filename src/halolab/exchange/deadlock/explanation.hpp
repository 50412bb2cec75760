#pragma once

#include <string>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/mpi/hosts.hpp"

namespace halolab {

std::string tile_label(const Decomposition& decomposition, int rank);  // "(0,1)"
bool leaves_node(const Wait& wait, const mpi::Hosts& hosts);

// With its leading newline, or empty if MPI's own limit holds.
std::string imposed_limit_line(const ExchangeOptions& options);

// Who waits for whom, and why. The caller adds the way out, in its user's terms.
std::string explain_deadlock(const Cycle& cycle, const Decomposition& decomposition,
                             const ExchangeOptions& options, Corners corners,
                             const mpi::Hosts& hosts);

}  // namespace halolab
