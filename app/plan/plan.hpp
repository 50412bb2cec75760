#pragma once

#include <optional>
#include <vector>

#include "halolab/exchange/forecast.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/input/config.hpp"
#include "halolab/mesh/tiling.hpp"
#include "halolab/solver/level/footprint.hpp"
#include "plan/iteration_model.hpp"

// What a job would do, worked out on one process without MPI.
namespace halolab {

// The simulator takes about 300 bytes a rank.
inline constexpr int most_planned_ranks = 1 << 24;

// A mode at one halo width.
struct ModePlan {
  ModeSpec mode;
  int halo;
  Forecast forecast{};
  std::optional<IterationTime> iteration{};  // if it completes
};

struct Plan {
  Decomposition decomposition;
  double imbalance = 1.0;  // the largest tile's cells over the mean
  Traffic traffic;         // of the finest grid, in the input's own mode
  Footprint root_memory;
  Footprint most_memory;  // of any other rank
  std::vector<Tiling> best_tilings;
  Nodes nodes;
  Method method = Method::automatic;
  std::vector<ModePlan> modes;  // each with the halo that `run` would use
  ModePlan best{};              // of the safe modes, at any halo; it has no forecast
};

// Without `ranks_a_node`, every rank has a node of its own if the machine's network between nodes
// is known, and otherwise all share one.
Plan make_plan(const Config& config, int ranks, std::optional<int> ranks_a_node,
               const Machine& machine);

}  // namespace halolab
