#pragma once

#include <string>
#include <vector>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/from_input/findings.hpp"
#include "halolab/mpi/hosts.hpp"
#include "halolab/mpi/placement.hpp"
#include "job/job.hpp"
#include "run/run.hpp"

namespace halolab::app {

// All there is to tell about a run that has ended.
struct RunRecord {
  const Config& config;
  const Distribution& distribution;
  const RunResult& result;
  mpi::Waiting waiting;
  mpi::Placement placement;
  const mpi::Hosts& hosts;
  mpi::RankSeconds total;
  CpuTime cpu;
  Cycle deadlock;

  const Check& last_check() const { return result.outcome.history.back(); }
  // To what the tolerance multiplies.
  double relative_residual() const {
    return last_check().residual == 0 ? 0.0 : last_check().residual / result.outcome.scale;
  }
  // Cells times this run's iterations, over the seconds of solving.
  double cells_per_second() const {
    const auto iterations = result.outcome.iterations - result.restarted_at.value_or(0);
    return static_cast<double>(config.grid.cells()) * static_cast<double>(iterations) /
           result.seconds.solve.slowest;
  }
  Traffic traffic() const {
    const Corners with_corners = config.method().corners_at(distribution.halo);
    return count_traffic({distribution.decomposition, distribution.halo, with_corners},
                         hosts.nodes);
  }
  bool halo_was_clamped() const {
    return config.decomposition.halo.value_or(0) > distribution.halo;
  }
};

Json run_report(const RunRecord& record, const std::vector<std::string>& warnings);
std::string run_summary(const RunRecord& record);
// Seconds by level and operation.
std::string timing_table(const RunResult& result);

}  // namespace halolab::app
