#pragma once

#include <string>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/mpi/hosts.hpp"
#include "job/job.hpp"

namespace halolab::app {

// {cycle: [...]}, or null without one. The hosts of a plan have no names.
Json deadlock_json(const Cycle& cycle, const Decomposition& decomposition, const mpi::Hosts& hosts);

// "0 -> 1 -> 0, in MPI_Send"
std::string cycle_line(const Cycle& cycle);

// The watchdog's action: names the stuck call and ends the process, without any MPI call.
[[noreturn]] void end_on_suspicion(const Wait& wait, const Decomposition& decomposition,
                                   const ExchangeOptions& options);

}  // namespace halolab::app
