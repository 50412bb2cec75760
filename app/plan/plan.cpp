#include "plan/plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace halolab::app {
namespace {

void estimate_memory(Plan& plan) {
  const PlannedJob& job = plan.job;
  const Decomposition& tiles = job.decomposition;
  const int halo = job.halo_of_run(job.own_mode());
  const auto memory_of = [&](int rank) {
    return Footprint{.resident = usual_program_bytes} + job.workload.memory({tiles, halo}, rank);
  };
  plan.root_memory = memory_of(0);
  std::set<std::pair<int, int>> sizes_seen;
  for (int rank = 1; rank < tiles.ranks(); ++rank) {
    const Box tile = tiles.tile(rank);
    if (!sizes_seen.insert({tile.x.size(), tile.y.size()}).second) continue;
    plan.most_memory = larger(plan.most_memory, memory_of(rank));
  }
  if (job.slabs && job.slabs->busiest_rank > 0)
    plan.most_memory = larger(plan.most_memory, memory_of(job.slabs->busiest_rank));
}

// The largest plans spend their time in the simulator, so one of the `earlier` modes that it would
// play alike lends its forecast.
ModePlan plan_mode(const PlannedJob& job, const ModeSpec& mode,
                   const std::vector<ModePlan>& earlier = {}) {
  const Machine& machine = job.machine;
  const int halo = job.halo_of_run(mode);
  const Distribution distribution = job.distribution(mode, halo);
  const Pattern pattern = job.workload.pattern(distribution);
  const auto twin = std::find_if(earlier.begin(), earlier.end(), [&](const ModePlan& other) {
    return other.halo == pattern.halo && simulate_alike(other.mode, mode);
  });
  ModePlan row{mode, pattern.halo,
               twin != earlier.end()
                   ? twin->forecast
                   : forecast(pattern, mode, machine.eager_limit.figure,
                              {machine.on_node.figure, machine.off_node.figure, &job.nodes})};
  const Verdict verdict = row.forecast.verdict;
  if (verdict == Verdict::safe || verdict == Verdict::unsafe)
    row.iteration = time_of_iteration(job, mode, halo, row.forecast.expected.longest_chain);
  return row;
}

void find_hanging_sizes(Plan& plan) {
  const PlannedJob& job = plan.job;
  for (ModePlan& row : plan.modes) {
    const Verdict verdict = row.forecast.verdict;
    if (verdict != Verdict::unsafe && verdict != Verdict::deadlock) continue;
    row.hangs_from =
        hanging_size(job.workload.pattern(job.distribution(row.mode, job.halo_of_run(row.mode))),
                     row.mode, job.machine.eager_limit.figure);
  }
}

void give_places(std::vector<ModePlan>& rows) {
  for (ModePlan& row : rows) {
    if (!row.iteration) continue;
    const auto is_faster = [&](const ModePlan& other) {
      return other.iteration && row.iteration->is_surely_slower_than(*other.iteration);
    };
    row.place = 1 + static_cast<int>(std::count_if(rows.begin(), rows.end(), is_faster));
  }
}

}  // namespace

PlannedJob planned_job(const Workload& workload, const TileRequest& asked, int ranks,
                       std::optional<int> ranks_a_node, const Machine& machine) {
  Nodes nodes = Nodes::filled(ranks, ranks_a_node.value_or(machine.off_node.assumed() ? ranks : 1));
  Decomposition tiles = workload.decompose(asked, ranks, nodes);
  const Load load = workload.load(tiles);
  PlannedJob job{workload, machine, ranks_a_node, std::move(nodes), std::move(tiles), load};
  const ModeSpec& mode = job.own_mode();
  if (const auto work = workload.work(job.distribution(mode, job.halo_of_run(mode))).slabs)
    job.slabs = model_slabs(*work, job.decomposition, job.nodes, machine);
  return job;
}

Plan make_plan(const Workload& workload, int ranks, std::optional<int> ranks_a_node,
               const Machine& machine) {
  std::vector<Tiling> tilings = workload.tilings(ranks);
  // A [workload] gets the best of them, and the search for those need not run twice.
  TileRequest asked = workload.config().decomposition;
  if (workload.config().workload && asked.leaves_tiles_open() && !tilings.empty())
    asked.tiles = {tilings.front().px, tilings.front().py};
  Plan plan{planned_job(workload, asked, ranks, ranks_a_node, machine), std::move(tilings)};
  const PlannedJob& job = plan.job;
  const ModeSpec& own = job.own_mode();
  plan.traffic =
      count_traffic(workload.pattern(job.distribution(own, job.halo_of_run(own))), job.nodes);
  estimate_memory(plan);
  for (const ModeSpec& mode : workload.config().exchange.modes)
    plan.modes.push_back(plan_mode(job, mode, plan.modes));
  find_hanging_sizes(plan);
  give_places(plan.modes);
  plan.best = recommend_for(plan);
  plan.rivalry = find_rivalry(workload, {ranks}, ranks_a_node, machine);
  return plan;
}

ScalingCurve make_scaling_curve(const Workload& workload, const std::set<int>& rank_counts,
                                std::optional<int> ranks_a_node, const Machine& machine) {
  ScalingCurve curve{workload, machine, ranks_a_node};
  for (const int ranks : rank_counts) {
    CurvePoint& point = curve.points.emplace_back(CurvePoint{ranks});
    try {
      const PlannedJob job =
          planned_job(workload, workload.config().decomposition, ranks, ranks_a_node, machine);
      point.fit = {job.nodes.count(),
                   {job.decomposition.x.tiles(), job.decomposition.y.tiles()},
                   plan_mode(job, job.own_mode())};
    } catch (const Error& error) {
      if (error.fault() != Fault::input) throw;
      point.misfit = error.what();
    }
  }
  curve.rivalry = find_rivalry(workload, rank_counts, ranks_a_node, machine);
  return curve;
}

}  // namespace halolab::app
