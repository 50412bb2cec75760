#pragma once

#include "support/world.hpp"
#include "workloads/workload.hpp"

namespace halolab::testing {

inline app::Job quiet_job() { return {"test", {"", /*quiet=*/true, {}}, &world()}; }

// The phases of `halolab run`, without what it does about waiting, deadlocks and clocks.
inline app::RunResult quiet_run(const Config& config) {
  const app::Job job = quiet_job();
  const auto workload = app::choose_workload(job, config);
  const Distribution distribution = workload->distribute(world(), config.decomposition);
  const auto run = workload->start_run({job, distribution});
  run->read_input();
  run->set_up();
  run->iterate();
  return run->finish();
}

}  // namespace halolab::testing
