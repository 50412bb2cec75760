#pragma once

#include <string>
#include <vector>

#include "job/job.hpp"

// This program, its libraries and its machine. Nothing here needs MPI or Kokkos to be running.
namespace halolab::app {

// With "-dirty" if files had changed, and empty outside a git checkout. The build defines it.
const char* commit_built();

std::string version_text();
std::string mpi_version();

// What every report ends with: the date, command line, environment, machine, build and versions.
Json surroundings(const std::vector<std::string>& command_line);

}  // namespace halolab::app
