#pragma once

#include <optional>
#include <vector>

#include "halolab/exchange/forecast.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/mesh/tiling.hpp"
#include "plan/machine.hpp"
#include "workloads/workload.hpp"

// What a job would do, worked out on one process without MPI.
namespace halolab::app {

// The simulator takes about 300 bytes a rank.
inline constexpr int most_planned_ranks = 1 << 24;

// Seconds of an average iteration, on the rank with the largest tile.
struct IterationTime {
  double compute = 0.0;
  double exchange = 0.0;  // with packing and regrouping, and without what overlap hides
  double reduce = 0.0;

  double total() const { return compute + exchange + reduce; }
};

// A mode at one halo width.
struct ModePlan {
  ModeSpec mode;
  int halo;
  Forecast forecast{};
  std::optional<IterationTime> iteration{};  // if it completes
};

struct Plan {
  const Workload& workload;
  const Machine& machine;
  std::optional<int> ranks_a_node;
  Nodes nodes{};  // which the ranks fill in order
  Decomposition decomposition{};
  double imbalance = 1.0;  // the largest tile's cells over the mean
  Traffic traffic{};       // of the finest grid, in the input's own mode
  Footprint root_memory{};
  Footprint most_memory{};  // of any other rank
  std::vector<Tiling> best_tilings{};
  std::vector<ModePlan> modes{};  // each with the halo that `run` would use
  ModePlan best{};                // of the safe modes, at any halo; it has no forecast

  Distribution distribution(const ModeSpec& mode, int halo) const {
    return {
        decomposition, halo, {.mode = mode, .corners = workload.config().exchange.options.corners}};
  }
  Interconnect interconnect() const {
    return {machine.on_node.figure, machine.off_node.figure, &nodes};
  }
};

// Without `ranks_a_node`, every rank has a node of its own if the machine's network between nodes
// is known, and otherwise all share one.
Plan make_plan(const Workload& workload, int ranks, std::optional<int> ranks_a_node,
               const Machine& machine);

// Exchanges are played on an excerpt of the job. If the whole job has a longer chain of messages on
// its finest level, `longest_chain` says so. The mode must not deadlock.
IterationTime time_of_iteration(const Plan& plan, const ModeSpec& mode, int halo,
                                int longest_chain = 0);

std::string plan_text(const Plan& plan);
Json plan_report(const Plan& plan);

}  // namespace halolab::app
