#pragma once

#include <string>

#include "job.hpp"

// This program, its libraries and its machine. Nothing here needs MPI or Kokkos to be running.
namespace halolab::app {

std::string version_text();
std::string mpi_version();

// What every report ends with: machine, build, versions and slurm.
Json surroundings();

}  // namespace halolab::app
