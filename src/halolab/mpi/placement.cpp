#include "halolab/mpi/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

namespace halolab::mpi {
namespace {

using CpuSet = std::vector<int>;

std::vector<CpuSet> cpus_of_threads() {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const int threads = Host().concurrency();
  std::vector<CpuSet> cpus(threads);
  // A static schedule deals one index to each thread.
  using OneEach = Kokkos::RangePolicy<Host, Kokkos::Schedule<Kokkos::Static>>;
  Kokkos::parallel_for("halolab::placement", OneEach(0, threads, Kokkos::ChunkSize(1)),
                       [&cpus](int thread) { cpus[thread] = allowed_cpus(); });
  Host().fence();
  return cpus;
}

// The host on one line, then a line of CPUs for each thread.
std::string own_placement_text() {
  std::string text = host_name();
  for (const CpuSet& cpus : cpus_of_threads()) text += fmt::format("\n{}", fmt::join(cpus, " "));
  return text;
}

RankPlacement read_placement(int rank, const std::string& text) {
  RankPlacement placement{rank, {}, {}};
  std::istringstream lines(text);
  std::getline(lines, placement.host);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream numbers(line);
    placement.threads.emplace_back(std::istream_iterator<int>(numbers),
                                   std::istream_iterator<int>());
  }
  return placement;
}

// Gives each thread of a host a CPU of its own, by bipartite matching. Counting CPUs is not enough:
// two threads may be bound to one while others idle.
class CpuMatching {
 public:
  bool assign(const CpuSet& thread) {
    tried_.clear();
    return find_cpu(thread);
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): at most as deep as the host has CPUs.
  bool find_cpu(const CpuSet& thread) {
    for (const int cpu : thread) {
      if (owners_.emplace(cpu, &thread).second) return true;
    }
    for (const int cpu : thread) {
      if (tried_.insert(cpu).second && find_cpu(*owners_[cpu])) {
        owners_[cpu] = &thread;
        return true;
      }
    }
    return false;
  }

  std::map<int, const CpuSet*> owners_;
  std::set<int> tried_;
};

struct HostLoad {
  CpuMatching matching;
  int threads = 0;
  int matched = 0;
};

}  // namespace

std::string host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> text{};
  gethostname(text.data(), text.size() - 1);  // since a process that works alone may have no MPI
  return text.data();
}

Placement gather_placement(const Communicator& comm) {
  Placement placement;
  for (const std::string& text : comm.gather(own_placement_text())) {
    placement.push_back(read_placement(static_cast<int>(placement.size()), text));
  }
  return placement;
}

std::optional<std::string> shared_cores_warning(const Placement& placement) {
  std::map<std::string, HostLoad> hosts;
  for (const RankPlacement& rank : placement) {
    HostLoad& load = hosts[rank.host];
    for (const CpuSet& thread : rank.threads) {
      ++load.threads;
      if (load.matching.assign(thread)) ++load.matched;
    }
  }
  for (const auto& [host, load] : hosts) {
    if (load.matched == load.threads) continue;
    return fmt::format(
        "{} ranks or threads share {} core{} on {}, so times include waiting for a core",
        load.threads, load.matched, load.matched == 1 ? "" : "s", host);
  }
  return std::nullopt;
}

std::string cpu_list(const std::vector<int>& cpus) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(cpus[first])
                                 : fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return fmt::format("{}", fmt::join(runs, ","));
}

}  // namespace halolab::mpi
