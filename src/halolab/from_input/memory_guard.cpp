#include "halolab/from_input/memory.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/field/spare_arrays.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/placement.hpp"

namespace halolab {
namespace {

// The program, its libraries and MPI's own buffers. An update's spare arrays are not in its way.
Footprint program_footprint() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  const SpareArrays* const spares = SpareArrays::in_scope();
  const double spare = spares != nullptr ? static_cast<double>(spares->spare_bytes()) : 0.0;
  return {0, mapped_pages * page - spare,
          std::max(resident_pages * page - spare, usual_program_bytes)};
}

// Batch systems and containers limit memory through the control group, or one above it.
double within_control_groups(double bytes) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const auto& part : std::filesystem::path(line.substr(line.find(":/") + 1))) {
      folder /= part.relative_path();
      std::ifstream file(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (double limit = 0; file >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

double node_memory() {
  return within_control_groups(static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                               static_cast<double>(sysconf(_SC_PAGESIZE)));
}

double process_memory() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return static_cast<double>(limit.rlim_cur);
}

void require_room(double needed, double available, const std::string& where) {
  if (needed <= available) return;
  constexpr int decimals_of_a_byte = 10;
  int decimals = available < (1 << 30) ? 2 : 1;
  const auto gibibytes = [&decimals](double bytes) {
    return fmt::format("{:.{}f} GiB", bytes / (1 << 30), decimals);
  };
  while (gibibytes(needed) == gibibytes(available) && decimals < decimals_of_a_byte) ++decimals;
  throw Error(
      Fault::input,
      fmt::format("the grid needs about {} of memory {}, where this job can have {}; spread "
                  "it more widely, or use fewer cells",
                  gibibytes(needed), where, gibibytes(available)));
}

}  // namespace

void require_memory(const mpi::Communicator& comm, const Footprint& footprint) {
  const Footprint total = footprint + program_footprint();
  std::vector<double> by_node(comm.size());
  by_node[comm.node().leader] = total.resident;
  comm.allreduce(by_node.data(), comm.size(), MPI_DOUBLE, MPI_SUM);
  mpi::agree(comm, [&] {
    require_room(by_node[comm.node().leader], node_memory(), "on " + mpi::host_name());
    require_room(total.mapped, process_memory(), "in one rank, under ulimit -v");
  });
}

void require_memory(const mpi::Communicator& comm, const Footprint& footprint,
                    const Config& config) {
  if (!config.decomposition.checks_memory) return;
  try {
    require_memory(comm, footprint);
  } catch (const SharedError& error) {
    throw SharedError(error.fault(),
                      fmt::format("{}. To try anyway, {}set decomposition.memory_limit=none",
                                  error.what(), config.file.empty() ? "" : "--"));
  }
}

}  // namespace halolab
