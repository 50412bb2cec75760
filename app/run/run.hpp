#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/mpi/hosts.hpp"
#include "halolab/mpi/placement.hpp"
#include "workloads/workload.hpp"

namespace halolab::app {

// Of all ranks' time while iterating. Exchanging and reducing include the wait for slower ranks.
struct TimeShares {
  double compute = 1.0;
  double exchange = 0.0;
  double reduce = 0.0;
};

// All there is to tell about a run that has ended.
struct RunRecord {
  const Workload& workload;
  Decomposition tiles{};
  Traffic traffic{};  // which has the halo's width
  mpi::Waiting waiting{};
  mpi::Placement placement{};
  mpi::Hosts hosts{};
  RunResult result{};
  struct {
    mpi::RankSeconds input, setup, solve, output, total;
  } seconds{};
  TimeShares shares{};
  CpuTime cpu{};
  Cycle deadlock{};

  // Cells times this run's iterations, over the seconds of iterating.
  double cells_per_second() const {
    const auto iterations = result.iterations - result.restarted_at.value_or(0);
    return static_cast<double>(tiles.box().cells()) * static_cast<double>(iterations) /
           seconds.solve.slowest;
  }
  double seconds_with_restarts() const { return result.earlier_seconds + seconds.total.slowest; }
  bool halo_was_clamped() const {
    return workload.config().decomposition.halo.value_or(0) >
           std::max(traffic.halo.x, traffic.halo.y);
  }
};

// Collective. The total and the CPU time are left to the caller, whose clocks start earlier.
RunRecord run(const Job& job, const Workload& workload, const RunFlags& flags);

Json run_report(const RunRecord& record, const std::vector<std::string>& warnings);
std::string run_summary(const RunRecord& record);
// Seconds by level and operation.
std::string timing_table(const RunResult& result);

}  // namespace halolab::app
