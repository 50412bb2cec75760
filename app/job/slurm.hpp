#pragma once

#include <string>
#include <vector>

#include "job/job.hpp"

namespace halolab::app {

// A report's `job_id` and `nodes`, or null outside Slurm. The nodes are those that have a rank,
// which may be fewer than the job holds. It is collective unless `comm` is null, and only rank 0's
// result counts.
Json slurm_json(const mpi::Communicator* comm);

// The distinct names in Slurm's short form, as in "login,node[08-10,12]".
std::string host_list(const std::vector<std::string>& names);

}  // namespace halolab::app
