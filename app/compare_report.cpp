#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "compare_output.hpp"
#include "deadlock_report.hpp"
#include "halolab/exchange/describe.hpp"
#include "halolab/study/timing_json.hpp"

namespace halolab::app {
namespace {

Json measurement_json(const Measurement& measured) {
  const Shares& shares = measured.shares;
  return {{"outcome", name(measured.status)},
          {"iterations", measured.iterations},
          {"checksum", fmt::format("{:016x}", measured.checksum)},
          {"same_bits", measured.same_bits},
          {"seconds", measured.solve},
          {"seconds_per_iteration", measured.per_iteration},
          {"seconds_per_exchange", measured.per_exchange},
          {"shares",
           {{"pack", shares.pack},
            {"wait", shares.wait},
            {"compute", shares.compute},
            {"reduce", shares.reduce}}},
          {"imbalance", measured.imbalance},
          {"ratio", measured.ratio ? Json(*measured.ratio) : Json()},
          {"place", measured.place}};
}

Json compared_row_json(const ComparedRow& row, mpi::Waiting waiting) {
  Json json{{"mode", name(row.mode)},
            {"tiles", {row.decomposition.x.tiles(), row.decomposition.y.tiles()}},
            {"status", row.measured ? "ok" : "deadlock"},
            {"buffered", row.measured && row.needs_buffering},
            {"halo", row.halo},
            {"message_bytes", row.largest_message},
            {"calls", calls_made(row.mode, row.measured ? waiting : mpi::Waiting::poll)}};
  // Every row has every key, so that the results load as a table.
  Json figures = measurement_json(row.measured.value_or(Measurement{}));
  for (Json& figure : figures) {
    if (!row.measured) figure = nullptr;
  }
  json.update(figures);
  json["deadlock"] = deadlock_json(row.deadlock, row.decomposition);
  return json;
}

}  // namespace

Json comparison_report(const Config& config, const Comparison& comparison, int repeats) {
  Json report{{"input", config.file.string()},
              {"cells", {config.grid.x.cells, config.grid.y.cells}},
              {"ranks", comparison.rows.front().decomposition.ranks()},
              {"method", name(comparison.method)},
              {"wait", name(comparison.waiting)},
              {"repeats", repeats},
              {"same_bits", comparison.bits_agree()}};
  for (const ComparedRow& row : comparison.rows) {
    report["results"].push_back(compared_row_json(row, comparison.waiting));
  }
  return report;
}

}  // namespace halolab::app
