#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "halolab/exchange/transport.hpp"
#include "halolab/io/timing_json.hpp"
#include "job/deadlock_report.hpp"
#include "run/record.hpp"

namespace halolab::app {
namespace {

template <class T>
Json value_if(bool present, const T& value) {
  return present ? Json(value) : Json();
}

Json residual_json(const RunRecord& record) {
  const Check& check = record.last_check();
  return {{"max", check.residual},
          {"relative", record.relative_residual()},
          {"i", check.i},
          {"j", check.j},
          {"x", record.config.grid.x.centre(check.i)},
          {"y", record.config.grid.y.centre(check.j)},
          {"rank", record.distribution.decomposition.owner_of_cell(check.i, check.j)}};
}

void add_answer(Json& report, const RunRecord& record) {
  const RunResult& result = record.result;
  report["checksum"] = fmt::format("{:016x}", result.checksum);
  report["residual"] = residual_json(record);
  if (result.error) report["error"] = {{"max", result.error->max}, {"rms", result.error->rms}};
  report["accuracy"] = {{"u", result.outcome.accuracy.u}, {"flow", result.outcome.accuracy.flow}};
  report["spoilt_by_roundoff"] = result.outcome.spoilt_by_roundoff;
  report["source_total"] = result.outcome.source_total;
  report["mean_removed"] = result.outcome.mean_removed;
  for (const Side side : edges)
    report["outflow"][std::string(name(side))] = result.flows.outflow[side];
  report["flows"] = Json::object();
  for (const auto& [name, flow] : named_flows(record.config, record.result.flows))
    report["flows"][name] = flow;
  report["reaction_total"] = result.flows.reaction_total;
}

void add_times(Json& report, const RunRecord& record) {
  const auto add_phase = [&report](const char* phase, const mpi::RankSeconds& seconds) {
    report["seconds"][phase] = seconds.slowest;
    report["rank_seconds"][phase] = seconds;
  };
  add_phase("input", record.result.seconds.input);
  add_phase("setup", record.result.seconds.setup);
  add_phase("solve", record.result.seconds.solve);
  add_phase("output", record.result.seconds.output);
  add_phase("total", record.total);
  report["cpu_seconds"] = record.cpu;
  report["cells_per_second"] = record.cells_per_second();
  report["timings"] = Json::array();
  for (const LevelTime& time : record.result.levels) {
    report["timings"].push_back({{"level", time.row.level},
                                 {"cells", {time.row.nx, time.row.ny}},
                                 {"ranks", time.row.ranks},
                                 {"operation", time.row.operation},
                                 {"seconds", time.seconds}});
  }
}

}  // namespace

Json run_report(const RunRecord& record, const std::vector<std::string>& warnings) {
  const Config& config = record.config;
  const RunResult& result = record.result;
  const Decomposition& decomposition = record.distribution.decomposition;
  const Traffic traffic = record.traffic();
  Json report{
      {"status", record.deadlock.empty() ? name(result.outcome.status) : "deadlock"},
      {"iterations", result.outcome.iterations},
      {"restarted_at", value_if(result.restarted_at.has_value(), result.restarted_at.value_or(0))},
      {"method", name(result.method)},
      {"mode", name(config.exchange.options.mode)},
      {"wait", name(record.waiting)},
      {"calls", calls_made(config.exchange.options.mode, record.waiting)},
      {"message_bytes", traffic.largest_message},
      {"exchange_bytes", traffic.bytes},
      {"off_node_bytes", traffic.off_node_bytes},
      {"simulated_latency", latency_json(config)},
      {"hosts", record.hosts.names},
      {"cells", {config.grid.x.cells, config.grid.y.cells}},
      {"ranks", decomposition.ranks()},
      {"tiles", {decomposition.x.tiles(), decomposition.y.tiles()}},
      {"halo", record.distribution.halo},
      {"halo_clamped", record.halo_was_clamped()},
  };
  if (record.deadlock.empty()) {
    add_answer(report, record);
  } else {
    report["deadlock"] = deadlock_json(record.deadlock, decomposition, record.hosts);
  }
  report["input"] = config.file.string();
  report["output"] = value_if(!result.output.file.empty(), result.output.file.string());
  report["checkpoint"] = value_if(!result.checkpoint.empty(), result.checkpoint.string());
  report["warnings"] = warnings;
  report["errors"] = result.errors;
  add_times(report, record);
  report["placement"] = record.placement;
  return report;
}

}  // namespace halolab::app
