#include <fmt/core.h>

#include "compare/compare.hpp"
#include "halolab/exchange/transport.hpp"
#include "halolab/io/timing_json.hpp"
#include "job/deadlock_report.hpp"
#include "job/grid.hpp"
#include "job/tiles.hpp"

namespace halolab::app {
namespace {

Json measurement_json(const Measurement& measured) {
  const Shares& shares = measured.shares;
  return {{"outcome", name(measured.status)},
          {"iterations", measured.iterations},
          {"checksum", fmt::format("{:016x}", measured.checksum)},
          {"same_bits", measured.same_bits},
          {"seconds", measured.trial},
          {"seconds_per_iteration", measured.per_iteration},
          {"seconds_per_exchange", measured.per_exchange},
          {"seconds_per_bare_exchange", measured.per_bare_exchange},
          {"shares",
           {{"pack", shares.pack},
            {"wait", shares.wait},
            {"compute", shares.compute + shares.delay},
            {"reduce", shares.reduce}}},
          {"delay_share", shares.delay},
          {"imbalance", measured.imbalance},
          {"ratio", or_null(measured.ratio)},
          {"ratio_to_best", measured.ratio_to_best},
          {"place", measured.place}};
}

Json choice_json(const Choice& choice) {
  return {{"mode", name(choice.mode)},
          {"tiles", {choice.decomposition.x.tiles(), choice.decomposition.y.tiles()}},
          {"uneven", choice.uneven()},
          {"halo", halo_json(choice.widths)},
          {"packing", name(choice.packing)},
          {"corners", name(choice.corners)}};
}

Json compared_row_json(const ComparedRow& row, const Comparison& comparison) {
  Json json = choice_json(row.choice);
  json.update({{"status", row.measured ? "ok" : "deadlock"},
               {"buffered", row.measured && row.needs_buffering},
               {"message_bytes", row.traffic.largest_message},
               {"exchange_bytes", row.traffic.bytes},
               {"off_node_bytes", row.traffic.off_node_bytes},
               {"calls", calls_made(row.choice.mode,
                                    row.measured ? comparison.waiting : mpi::Waiting::poll)}});
  // Every row has every key, so that the results load as a table.
  Json figures = measurement_json(row.measured.value_or(Measurement{}));
  for (Json& figure : figures) {
    if (!row.measured) figure = nullptr;
  }
  json.update(figures);
  json["deadlock"] = deadlock_json(row.deadlock, row.choice.decomposition, comparison.hosts);
  return json;
}

}  // namespace

Json comparison_report(const Config& config, const Comparison& comparison) {
  Json report{{"input", config.file.string()},
              {"ranks", comparison.rows.front().choice.decomposition.ranks()},
              {"method", comparison.label},
              {"wait", name(comparison.waiting)},
              {"repeats", comparison.repeats},
              {"simulated_latency", latency_json(config)},
              {"eager_limit", or_null(config.exchange.options.eager_limit)},
              {"hosts", comparison.hosts.names},
              {"same_bits", comparison.bits_agree()}};
  report.update(grid_json(config));
  const ComparedRow* best = comparison.recommended();
  report["recommendation"] = best != nullptr ? choice_json(best->choice) : Json();
  for (const ComparedRow& row : comparison.rows) {
    report["results"].push_back(compared_row_json(row, comparison));
  }
  return report;
}

}  // namespace halolab::app
