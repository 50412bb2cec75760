#include "job/deadlock_report.hpp"
#include "job/grid.hpp"
#include "job/tiles.hpp"
#include "plan/method_summary.hpp"
#include "plan/plan.hpp"

namespace halolab::app {
namespace {

Json hanging_size_json(const std::optional<HangingSize>& size) {
  if (!size) return {};
  return {{"always", size->always},
          {"needs_both", size->needs_both},
          {"nx", or_null(size->nx)},
          {"ny", or_null(size->ny)}};
}

Json iteration_json(const std::optional<IterationTime>& time) {
  if (!time) return {};
  return {{"total", time->total()},
          {"compute", time->compute},
          {"exchange", time->exchange},
          {"reduce", time->reduce}};
}

Json mode_json(const PlannedJob& job, const ModePlan& row) {
  const Forecast& forecast = row.forecast;
  const auto chain_of = [&](const Playback& played) {
    return played.deadlocks() || forecast.verdict == Verdict::faulty ? Json()
                                                                     : Json(played.longest_chain);
  };
  return {{"mode", name(row.mode)},
          {"verdict", name(forecast.verdict)},
          {"halo", halo_json(row.halo)},
          {"place", or_null(row.place)},
          {"longest_chain", chain_of(forecast.expected)},
          {"longest_chain_unbuffered", chain_of(forecast.unbuffered)},
          {"model_seconds",
           job.machine.worst_network && row.iteration ? Json(forecast.expected.seconds) : Json()},
          {"iteration_seconds", iteration_json(row.iteration)},
          {"hangs_from", hanging_size_json(row.hangs_from)},
          {"deadlock", deadlock_json(forecast.cycle(), job.decomposition, {job.nodes, {}})}};
}

Json best_mode_json(const Recommendation& best) {
  Json tied = Json::array();
  for (const ModeSpec& mode : best.tied) tied.push_back(name(mode));
  return {{"mode", name(best.mode)},
          {"halo", halo_json(best.halo)},
          {"iteration_seconds", iteration_json(best.iteration)},
          {"tied", tied}};
}

Json network_json(const Network& network) {
  return {{"latency", network.latency}, {"bandwidth", network.bandwidth}};
}

Json premises_json(const Machine& machine) {
  const auto with_origin = [](const auto& premise, Json figures) {
    figures["origin"] = premise.assumed() ? "assumed" : premise.origin;
    return figures;
  };
  const CellCosts& cells = machine.cells.figure;
  return {{"on_node", with_origin(machine.on_node, network_json(machine.on_node.figure))},
          {"off_node", with_origin(machine.off_node, network_json(machine.off_node.figure))},
          {"cell",
           with_origin(machine.cells, {{"in_cache", cells.update}, {"from_memory", cells.pass}})}};
}

// The keys that do not depend on the ranks.
Json keys_of_any_plan(const Workload& workload, const Machine& machine) {
  const Config& input = workload.config();
  Json keys{{"input", input.file.string()},
            {"method", workload.label()},
            {"mode", name(input.exchange.options.mode)},
            {"eager_limit", machine.eager_limit.figure},
            {"premises", premises_json(machine)}};
  keys.update(grid_json(input));
  return keys;
}

Json tilings_json(const Plan& plan) {
  constexpr std::size_t most_best_tiles = 5;
  Json keys{{"best_tiles", Json::array()}, {"tilings", Json::array()}};
  for (const Tiling& each : plan.tilings) {
    const Json tiles{each.px, each.py};
    if (keys["best_tiles"].size() < most_best_tiles)
      keys["best_tiles"].push_back({{"tiles", tiles}, {"cells_sent", each.traffic}});
    keys["tilings"].push_back(
        {{"tiles", tiles}, {"dropped", each.dropped(plan.job.decomposition.ranks())}});
  }
  return keys;
}

Json curve_point_json(const CurvePoint& point) {
  const auto& fit = point.fit;
  return {{"ranks", point.ranks},
          {"nodes", fit ? Json(fit->nodes) : Json()},
          {"tiles", fit ? Json{fit->tiles.px, fit->tiles.py} : Json()},
          {"halo", fit ? halo_json(fit->own.halo) : Json()},
          {"verdict", fit ? name(fit->own.forecast.verdict) : "no-fit"},
          {"iteration_seconds", fit ? iteration_json(fit->own.iteration) : Json()}};
}

}  // namespace

Json plan_report(const Plan& plan) {
  const PlannedJob& job = plan.job;
  const Machine& machine = job.machine;
  const Decomposition& tiles = job.decomposition;
  const Traffic& traffic = plan.traffic;
  Json report = keys_of_any_plan(job.workload, machine);
  report.update(Json{
      {"ranks", tiles.ranks()},
      {"tiles", {tiles.x.tiles(), tiles.y.tiles()}},
      {"smallest_tile", {tiles.x.narrowest(), tiles.y.narrowest()}},
      {"largest_tile", {tiles.x.widest(), tiles.y.widest()}},
      {"imbalance", job.load.imbalance},
      {"halo", halo_json(traffic.halo)},
      {"corners", traffic.ghosts == Ghosts::with_corners},
      {"phases", traffic.corners == Corners::phases},
      {"messages",
       {{"count", traffic.messages},
        {"bytes", traffic.bytes},
        {"most_of_a_rank", traffic.most_messages_of_a_rank},
        {"smallest", traffic.smallest_message},
        {"largest", traffic.largest_message}}},
      {"memory",
       {{"rank_0", plan.root_memory.fields},
        {"other_ranks", plan.most_memory.fields},
        {"resident_rank_0", plan.root_memory.resident},
        {"resident_other_ranks", plan.most_memory.resident}}},
      {"slabs", slabs_json(job.slabs)},
      {"nodes", nullptr},
      {"model", machine.worst_network ? network_json(*machine.worst_network) : Json()},
      {"best", best_mode_json(plan.best)},
  });
  if (job.ranks_a_node) {
    report["nodes"] = {{"count", job.nodes.count()},
                       {"off_node_messages", traffic.off_node_messages},
                       {"off_node_bytes", traffic.off_node_bytes}};
  }
  report.update(tilings_json(plan));
  report.update(method_keys(job.workload, plan.rivalry));
  for (const ModePlan& row : plan.modes) {
    report["verdicts"][std::string(name(row.mode))] = name(row.forecast.verdict);
    report["modes"].push_back(mode_json(job, row));
  }
  report.update(dropped_tiles_json(tiles));
  return report;
}

Json scaling_curve_report(const ScalingCurve& curve) {
  Json report = keys_of_any_plan(curve.workload, curve.machine);
  report.update(method_keys(curve.workload, curve.rivalry));
  for (const CurvePoint& point : curve.points) report["curve"].push_back(curve_point_json(point));
  return report;
}

}  // namespace halolab::app
