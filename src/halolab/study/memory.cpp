#include "halolab/study/memory.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/field/field.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/placement.hpp"
#include "halolab/solver/needs.hpp"

namespace halolab {
namespace {

double field_bytes(const Box& tile, int halo) {
  return static_cast<double>(storage_box(tile, halo).cells()) * sizeof(double);
}

// The fields that only the solver can work out are made while it lives, and the rest afterwards.
double most_fields(const Config& config) {
  const OutputConfig& output = config.output;
  const double solving = fields_held(config.solver, config.varying_k(), config.grid);
  const double derived =
      (output.has(Quantity::residual) ? 1 : 0) + (output.has(Quantity::flux) ? 2 : 0);
  const double rebuilt = (config.exact ? 2 : 0) + (output.has(Quantity::source) ? 1 : 0) +
                         (output.has(Quantity::coefficient) ? 1 : 0);
  return derived + std::max(solving, 1 + rebuilt);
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
  constexpr double gibibyte = 1 << 30;
  throw Error(Fault::input,
              fmt::format("the grid needs about {:.1f} GiB of memory {}, where this job can have "
                          "{:.1f} GiB; spread it more widely, or use fewer grid.cells",
                          needed / gibibyte, where, available / gibibyte));
}

}  // namespace

double estimated_bytes(const Config& config, const Decomposition& decomposition, int halo,
                       int rank) {
  const bool holds_whole =
      rank == 0 && decomposition.ranks() > 1 && (scatters(config) || config.output.gather);
  return most_fields(config) * field_bytes(decomposition.tile(rank), halo) +
         (holds_whole ? field_bytes(config.grid.box(), 0) : 0.0);
}

void require_memory(const mpi::Communicator& comm, double bytes) {
  std::vector<double> by_node(comm.size());
  by_node[comm.node().leader] = bytes;
  comm.allreduce(by_node.data(), comm.size(), MPI_DOUBLE, MPI_SUM);
  mpi::agree(comm, [&] {
    require_room(by_node[comm.node().leader], node_memory(), "on " + mpi::host_name());
    require_room(bytes, process_memory(), "in one rank, under ulimit -v");
  });
}

}  // namespace halolab
