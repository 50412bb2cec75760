#include <nlohmann/json.hpp>

#include "deadlock_report.hpp"
#include "plan_output.hpp"

namespace halolab::app {
namespace {

Json hanging_size_json(const Forecast& forecast) {
  if (forecast.verdict == Verdict::safe) return {};
  const auto or_null = [](std::optional<std::int64_t> size) { return size ? Json(*size) : Json(); };
  const HangingSize& size = forecast.hangs_from;
  return {{"always", size.always}, {"nx", or_null(size.nx)}, {"ny", or_null(size.ny)}};
}

Json mode_json(const Plan& plan, const ModePlan& row) {
  const Playback& expected = row.forecast.expected;
  const auto chain_of = [](const Playback& played) {
    return played.deadlocks() ? Json() : Json(played.longest_chain);
  };
  return {
      {"mode", name(row.mode)},
      {"verdict", name(row.forecast.verdict)},
      {"halo", row.halo},
      {"longest_chain", chain_of(expected)},
      {"longest_chain_unbuffered", chain_of(row.forecast.unbuffered)},
      {"model_seconds", plan.network && !expected.deadlocks() ? Json(expected.seconds) : Json()},
      {"hangs_from", hanging_size_json(row.forecast)},
      {"deadlock", deadlock_json(row.forecast.cycle(), plan.decomposition)}};
}

}  // namespace

Json plan_report(const Config& config, const Plan& plan) {
  const Decomposition& tiles = plan.decomposition;
  const Traffic& traffic = plan.traffic;
  Json report{
      {"input", config.file.string()},
      {"cells", {tiles.x.cells(), tiles.y.cells()}},
      {"ranks", tiles.ranks()},
      {"tiles", {tiles.x.tiles(), tiles.y.tiles()}},
      {"smallest_tile", {tiles.x.narrowest(), tiles.y.narrowest()}},
      {"largest_tile", {tiles.x.widest(), tiles.y.widest()}},
      {"imbalance", plan.imbalance},
      {"halo", traffic.halo},
      {"corners", traffic.corners == Corners::with},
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
      {"eager_limit", plan.eager_limit},
      {"model", nullptr},
  };
  if (plan.network) {
    report["model"] = {{"latency", plan.network->latency}, {"bandwidth", plan.network->bandwidth}};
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
