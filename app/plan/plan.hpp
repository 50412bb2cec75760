#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "halolab/exchange/forecast.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/mesh/tiling.hpp"
#include "workloads/workload.hpp"

// What a job would do, worked out on one process without MPI.
namespace halolab::app {

// The simulator takes about 300 bytes a rank.
inline constexpr int most_planned_ranks = 1 << 24;

// Seconds a cell on one rank, for a sweep of Jacobi.
struct CellCosts {
  double update;  // its arithmetic, in cache
  double pass;    // all of it, through main memory
};

// A figure that a plan rests on, and where it comes from.
template <class Figure>
struct Premise {
  Figure figure;
  std::string origin{};  // "as given", or "measured in FILE"; empty if it is assumed

  bool assumed() const { return origin.empty(); }
};

// What is known of the machine that will run a job. It starts with figures for a usual cluster.
struct Machine {
  Premise<std::int64_t> eager_limit{8192};  // what MPICH buffers within a node
  Premise<Network> on_node{{0.4e-6, 6e9}};
  Premise<Network> off_node{{2e-6, 10e9}};
  Premise<CellCosts> cells{{0.4e-9, 1e-9}};
  // The worse of the two networks, figure by figure, if either was given or measured.
  std::optional<Network> worst_network;
  int ranks_measured = 0;           // by a benchmark that saw only one node
  std::vector<std::string> doubts;  // about the reports

  // From a report of `bench exchange` or `bench memory`. Throws if the file is anything else.
  void learn_from(const std::filesystem::path& report);
};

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
