#include "halolab/study/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/solver/needs.hpp"
#include "halolab/study/memory.hpp"

namespace halolab {
namespace {

Pattern pattern_in_mode(Config config, const Decomposition& decomposition, Mode mode) {
  config.exchange.options.mode = mode;
  const int halo = chosen_halo(config, decomposition);
  return {decomposition, halo, corners_needed(config.solver, config.varying_k(), halo)};
}

double tile_imbalance(const Decomposition& tiles) {
  const double largest = static_cast<double>(tiles.x.widest()) * tiles.y.widest();
  return largest * tiles.ranks() / static_cast<double>(tiles.box().cells());
}

std::vector<Tiling> best_tilings(const Decomposition& tiles) {
  constexpr std::size_t listed = 5;
  auto best = tilings(tiles.x.cells(), tiles.y.cells(), tiles.ranks(), tiles.x.periodic(),
                      tiles.y.periodic());
  best.resize(std::min(best.size(), listed));
  return best;
}

}  // namespace

Machine read_machine(const std::filesystem::path& report) {
  const auto refusal = [&](std::string_view why) {
    return Error(Fault::input, fmt::format("{}: {}", report.string(), why));
  };
  std::ifstream file(report);
  if (!file || std::filesystem::is_directory(report)) throw refusal("cannot read this file");
  auto json = nlohmann::json::parse(file, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object() || json["benchmark"] != "exchange") {
    throw refusal("this is not a report of `halolab bench exchange --json FILE`");
  }
  if (json["format_version"] > 1) throw refusal("a newer halolab wrote this report");
  const auto figure = [&](const char* key) {
    if (!json[key].is_number() || json[key] < 0) {
      throw refusal(fmt::format("it has no {}; run the benchmark on two ranks or more", key));
    }
    return json[key].get<double>();
  };
  const Network network{figure("latency"), figure("bandwidth")};
  if (network.bandwidth == 0) throw refusal("its bandwidth is zero");
  return {static_cast<std::int64_t>(std::min(figure("eager_limit"), 1e18)), network};
}

Plan make_plan(const Config& config, int ranks, const Machine& machine) {
  Plan plan;
  plan.decomposition = decompose(config, ranks);
  const Decomposition& tiles = plan.decomposition;
  plan.imbalance = tile_imbalance(tiles);
  plan.traffic = count_traffic(pattern_in_mode(config, tiles, config.exchange.options.mode));
  const auto memory_of = [&](int rank) {
    return Footprint{.resident = usual_program_bytes} +
           run_footprint(config, {tiles, plan.traffic.halo}, rank);
  };
  plan.root_memory = memory_of(0);
  std::set<std::pair<int, int>> sizes_seen;
  for (int rank = 1; rank < ranks; ++rank) {
    const Box tile = tiles.tile(rank);
    if (!sizes_seen.insert({tile.x.size(), tile.y.size()}).second) continue;
    plan.most_memory = larger(plan.most_memory, memory_of(rank));
  }
  plan.best_tilings = best_tilings(tiles);
  plan.eager_limit = machine.eager_limit.value_or(usual_eager_limit);
  plan.network = machine.network;
  for (const Mode mode : all_modes) {
    const Pattern pattern = pattern_in_mode(config, tiles, mode);
    plan.modes.push_back(
        {mode, pattern.halo,
         forecast(pattern, mode, plan.eager_limit, plan.network.value_or(Network{}))});
  }
  return plan;
}

}  // namespace halolab
