#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "halolab/exchange/forecast.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/input/config.hpp"
#include "halolab/mesh/tiling.hpp"
#include "halolab/solver/footprint.hpp"

// What a job would do, worked out on one process without MPI.
namespace halolab {

// The simulator takes about 300 bytes a rank.
inline constexpr int most_planned_ranks = 1 << 24;
// What MPICH buffers within a node.
inline constexpr std::int64_t usual_eager_limit = 8192;

// What is known of the machine that will run the job.
struct Machine {
  std::optional<std::int64_t> eager_limit;
  std::optional<Network> network;
};

// From a report of `bench exchange`. Throws if the file is anything else.
Machine read_machine(const std::filesystem::path& report);

struct ModePlan {
  Mode mode;
  int halo;  // an automatic one depends on the mode
  Forecast forecast;
};

struct Plan {
  Decomposition decomposition;
  double imbalance = 1.0;  // the largest tile's cells over the mean
  Traffic traffic;         // of the finest grid, in the input's own mode
  Footprint root_memory;
  Footprint most_memory;  // of any other rank
  std::vector<Tiling> best_tilings;
  std::int64_t eager_limit = usual_eager_limit;
  std::optional<Network> network;  // without one, the forecasts have no times
  std::vector<ModePlan> modes;
};

Plan make_plan(const Config& config, int ranks, const Machine& machine);

}  // namespace halolab
