#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halolab/mpi/communicator.hpp"

namespace halolab::mpi {

// Where one rank may run.
struct RankPlacement {
  int rank = 0;
  std::string host;
  std::vector<std::vector<int>> threads;  // the CPUs allowed to each of Kokkos's host threads
};

using Placement = std::vector<RankPlacement>;

std::string host_name();

// Collective. Every rank's placement on rank 0; nothing elsewhere.
Placement gather_placement(const Communicator& comm);

// A warning if, on any host, the threads cannot each have a CPU of their own.
std::optional<std::string> shared_cores_warning(const Placement& placement);

// Ascending CPUs as taskset writes them: "0-3,8".
std::string cpu_list(const std::vector<int>& cpus);

}  // namespace halolab::mpi
