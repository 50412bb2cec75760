#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "halolab/exchange/forecast.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/mesh/tiling.hpp"
#include "plan/hanging_size.hpp"
#include "plan/machine.hpp"
#include "plan/rivalry.hpp"
#include "plan/slab_model.hpp"
#include "workloads/workload.hpp"

// What a job would do, worked out on one process without MPI.
namespace halolab::app {

// The simulator takes about 300 bytes a rank.
inline constexpr int most_planned_ranks = 1 << 24;

// A workload's tiles on so many ranks of a machine.
struct PlannedJob {
  const Workload& workload;
  const Machine& machine;
  std::optional<int> ranks_a_node;
  Nodes nodes;  // which the ranks fill in order
  Decomposition decomposition;
  Load load;
  std::optional<SlabModel> slabs{};  // if it works on whole lines

  const ModeSpec& own_mode() const { return workload.config().exchange.options.mode; }
  int halo_of_run(const ModeSpec& mode) const {
    return workload.halo(decomposition, mode, workload.config().decomposition.halo);
  }
  Distribution distribution(const ModeSpec& mode, int halo) const {
    return {
        decomposition, halo, {.mode = mode, .corners = workload.config().exchange.options.corners}};
  }
};

// Seconds of an average iteration, on the rank with the most to do.
struct IterationTime {
  double compute = 0.0;
  double exchange = 0.0;  // with packing and all other messages, and without what overlap hides
  double reduce = 0.0;
  double resolution = 0.0;  // the least gain on it that the model can vouch for

  double total() const { return compute + exchange + reduce; }
  bool is_surely_slower_than(const IterationTime& other) const {
    return total() - resolution > other.total();
  }
};

// A mode at one halo width.
struct ModePlan {
  ModeSpec mode;
  Halo halo;
  Forecast forecast{};
  std::optional<IterationTime> iteration{};  // if it completes
  std::optional<HangingSize> hangs_from{};   // if it needs buffering
  std::optional<int> place{};                // 1 more than the modes that are surely faster
};

struct Recommendation {
  ModeSpec mode;
  Halo halo;
  IterationTime iteration;
  std::vector<ModeSpec> tied{};  // the other safe modes that the model cannot tell from it
};

struct Plan {
  PlannedJob job;
  std::vector<Tiling> tilings;  // all that fit the ranks, the best first
  Traffic traffic{};            // of the finest grid, in the input's own mode
  Footprint root_memory{};
  Footprint most_memory{};        // of any other rank
  std::vector<ModePlan> modes{};  // each with the halo that `run` would use
  Recommendation best{};          // of the safe modes, at any halo
  std::optional<Rivalry> rivalry{};
};

// The input's own mode on one number of ranks.
struct CurvePoint {
  struct Fit {
    int nodes;
    Tiling tiles;
    ModePlan own;
  };

  int ranks;
  std::optional<Fit> fit{};
  std::string misfit{};  // the reason, where there is no fit
};

struct ScalingCurve {
  const Workload& workload;
  const Machine& machine;
  std::optional<int> ranks_a_node;
  std::vector<CurvePoint> points{};
  std::optional<Rivalry> rivalry{};
};

// Without `ranks_a_node`, every rank has a node of its own if the machine's network between nodes
// is known, and otherwise all share one.
PlannedJob planned_job(const Workload& workload, const TileRequest& asked, int ranks,
                       std::optional<int> ranks_a_node, const Machine& machine);
Plan make_plan(const Workload& workload, int ranks, std::optional<int> ranks_a_node,
               const Machine& machine);
ScalingCurve make_scaling_curve(const Workload& workload, const std::set<int>& rank_counts,
                                std::optional<int> ranks_a_node, const Machine& machine);

// The mode must not deadlock. `longest_chain` is that of the finest level, if it is known.
IterationTime time_of_iteration(const PlannedJob& job, const ModeSpec& mode, int halo,
                                int longest_chain = 0);

// The input's own mode and halo, unless others are surely faster. The plan must have its modes.
Recommendation recommend_for(const Plan& plan);

std::string plan_text(const Plan& plan);
std::string scaling_curve_text(const ScalingCurve& curve);
// For jobs on at most so many nodes, of which some may have several ranks.
std::string premises_text(const Machine& machine, int nodes, bool nodes_are_shared);

Json plan_report(const Plan& plan);
Json scaling_curve_report(const ScalingCurve& curve);

}  // namespace halolab::app
