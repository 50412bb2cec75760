#include "job/deadlock_report.hpp"
#include "job/tiles.hpp"
#include "plan/plan.hpp"

namespace halolab::app {
namespace {

Json hanging_size_json(const Forecast& forecast) {
  if (forecast.verdict == Verdict::safe || forecast.verdict == Verdict::faulty) return {};
  const HangingSize& size = forecast.hangs_from;
  return {{"always", size.always}, {"nx", or_null(size.nx)}, {"ny", or_null(size.ny)}};
}

Json iteration_json(const std::optional<IterationTime>& time) {
  if (!time) return {};
  return {{"total", time->total()},
          {"compute", time->compute},
          {"exchange", time->exchange},
          {"reduce", time->reduce}};
}

Json mode_json(const Plan& plan, const ModePlan& row) {
  const Forecast& forecast = row.forecast;
  const auto chain_of = [&](const Playback& played) {
    return played.deadlocks() || forecast.verdict == Verdict::faulty ? Json()
                                                                     : Json(played.longest_chain);
  };
  return {{"mode", name(row.mode)},
          {"verdict", name(forecast.verdict)},
          {"halo", row.halo},
          {"longest_chain", chain_of(forecast.expected)},
          {"longest_chain_unbuffered", chain_of(forecast.unbuffered)},
          {"model_seconds",
           plan.machine.worst_network && row.iteration ? Json(forecast.expected.seconds) : Json()},
          {"iteration_seconds", iteration_json(row.iteration)},
          {"hangs_from", hanging_size_json(forecast)},
          {"deadlock", deadlock_json(forecast.cycle(), plan.decomposition, {plan.nodes, {}})}};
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

}  // namespace

Json plan_report(const Plan& plan) {
  const Machine& machine = plan.machine;
  const Decomposition& tiles = plan.decomposition;
  const Traffic& traffic = plan.traffic;
  Json report{
      {"input", plan.workload.config().file.string()},
      {"cells", {tiles.x.cells(), tiles.y.cells()}},
      {"ranks", tiles.ranks()},
      {"tiles", {tiles.x.tiles(), tiles.y.tiles()}},
      {"smallest_tile", {tiles.x.narrowest(), tiles.y.narrowest()}},
      {"largest_tile", {tiles.x.widest(), tiles.y.widest()}},
      {"imbalance", plan.imbalance},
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
      {"nodes", nullptr},
      {"method", plan.workload.label()},
      {"eager_limit", machine.eager_limit.figure},
      {"model", machine.worst_network ? network_json(*machine.worst_network) : Json()},
      {"premises", premises_json(machine)},
      {"best",
       {{"mode", name(plan.best.mode)},
        {"halo", plan.best.halo},
        {"iteration_seconds", iteration_json(plan.best.iteration)}}},
  };
  if (plan.ranks_a_node) {
    report["nodes"] = {{"count", plan.nodes.count()},
                       {"off_node_messages", traffic.off_node_messages},
                       {"off_node_bytes", traffic.off_node_bytes}};
  }
  for (const Tiling& tiling : plan.best_tilings) {
    report["best_tiles"].push_back(
        {{"tiles", {tiling.px, tiling.py}}, {"cells_sent", tiling.traffic}});
  }
  for (const ModePlan& row : plan.modes) {
    report["verdicts"][std::string(name(row.mode))] = name(row.forecast.verdict);
    report["modes"].push_back(mode_json(plan, row));
  }
  return report;
}

}  // namespace halolab::app
