#include <fmt/core.h>

#include "halolab/exchange/transport.hpp"
#include "halolab/io/timing_json.hpp"
#include "job/deadlock_report.hpp"
#include "job/grid.hpp"
#include "job/tiles.hpp"
#include "run/run.hpp"

namespace halolab::app {
namespace {

Json file_json(const std::filesystem::path& file) {
  return file.empty() ? Json() : Json(file.string());
}

void add_times(Json& report, const RunRecord& record) {
  const auto& [input, setup, solve, output, total] = record.seconds;
  const Json phases{
      {"input", input}, {"setup", setup}, {"solve", solve}, {"output", output}, {"total", total}};
  for (const auto& phase : phases.items())
    report["seconds"][phase.key()] = phase.value()["slowest"];
  report["seconds_with_restarts"] = record.seconds_with_restarts();
  report["rank_seconds"] = phases;
  const auto& [compute, exchange, reduce] = record.shares;
  report["shares"] = {{"compute", compute}, {"exchange", exchange}, {"reduce", reduce}};
  report["cpu_seconds"] = record.cpu;
  report["cells_per_second"] = record.cells_per_second();
  report["timings"] = Json::array();
  for (const LevelTime& time : record.result.levels) {
    report["timings"].push_back({{"level", time.level},
                                 {"cells", time.cells},
                                 {"ranks", time.ranks},
                                 {"operation", time.operation},
                                 {"seconds", time.seconds}});
  }
}

}  // namespace

Json run_report(const RunRecord& record, const std::vector<std::string>& warnings) {
  const Config& config = record.workload.config();
  const RunResult& result = record.result;
  Json report{
      {"status", record.deadlock.empty() ? name(result.status) : "deadlock"},
      {"iterations", result.iterations},
      {"restarted_at", or_null(result.restarted_at)},
      {"method", record.workload.label()},
      {"mode", name(config.exchange.options.mode)},
      {"wait", name(record.waiting)},
      {"corners", name(record.traffic.corners)},
      {"calls", calls_made(config.exchange.options.mode, record.waiting)},
      {"message_bytes", record.traffic.largest_message},
      {"exchange_bytes", record.traffic.bytes},
      {"off_node_bytes", record.traffic.off_node_bytes},
      {"simulated_latency", latency_json(config)},
      {"eager_limit", or_null(config.exchange.options.eager_limit)},
      {"hosts", record.hosts.names},
      {"ranks", record.tiles.ranks()},
      {"tiles", {record.tiles.x.tiles(), record.tiles.y.tiles()}},
      {"halo", halo_json(record.traffic.halo)},
      {"halo_clamped", record.halo_was_clamped()},
  };
  report.update(grid_json(config));
  if (record.deadlock.empty()) {
    report["checksum"] = fmt::format("{:016x}", result.checksum);
    report.update(result.keys);
  } else {
    report["deadlock"] = deadlock_json(record.deadlock, record.tiles, record.hosts);
  }
  report["input"] = config.file.string();
  report["output"] = file_json(result.output);
  report["checkpoint"] = file_json(result.restart_file);
  report["warnings"] = warnings;
  report["errors"] = result.errors;
  add_times(report, record);
  report["placement"] = record.placement;
  return report;
}

}  // namespace halolab::app
