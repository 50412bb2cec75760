#include "plan/plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "halolab/exchange/transport.hpp"
#include "halolab/from_input/memory.hpp"
#include "halolab/input/layout.hpp"

namespace halolab {
namespace {

Pattern pattern_in_mode(Config config, const Decomposition& decomposition, const ModeSpec& mode) {
  config.exchange.options.mode = mode;
  const int halo = chosen_halo(config, decomposition);
  return {decomposition, halo, config.method().corners_at(halo)};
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

void estimate_memory(const Config& config, Plan& plan) {
  const Decomposition& tiles = plan.decomposition;
  const auto memory_of = [&](int rank) {
    return Footprint{.resident = usual_program_bytes} +
           run_footprint(config, {tiles, plan.traffic.halo}, rank);
  };
  plan.root_memory = memory_of(0);
  std::set<std::pair<int, int>> sizes_seen;
  for (int rank = 1; rank < tiles.ranks(); ++rank) {
    const Box tile = tiles.tile(rank);
    if (!sizes_seen.insert({tile.x.size(), tile.y.size()}).second) continue;
    plan.most_memory = larger(plan.most_memory, memory_of(rank));
  }
}

IterationWork work_in(const Config& config, const Decomposition& tiles, const ModeSpec& mode,
                      int halo) {
  return work_of_iteration(
      config.method(), config.solver,
      finest_geometry(config.grid, config.boundaries, config.may_be_held_elsewhere()),
      {tiles, halo, {mode}});
}

ModePlan plan_mode(const Config& config, const Decomposition& tiles, const IterationModel& model,
                   const ModeSpec& mode) {
  const Pattern pattern = pattern_in_mode(config, tiles, mode);
  ModePlan row{mode, pattern.halo, forecast(pattern, mode, model.eager_limit, model.interconnect)};
  if (row.forecast.verdict == Verdict::safe || row.forecast.verdict == Verdict::unsafe) {
    row.iteration =
        model.time_of(work_in(config, tiles, mode, row.halo), row.forecast.expected.longest_chain);
  }
  return row;
}

// The input's own, the default, and those that can gain on it.
std::vector<ModeSpec> candidate_modes(const ModeSpec& own) {
  std::vector<ModeSpec> modes{own, ExchangeOptions{}.mode};
  for (const ModeSpec mode : all_modes()) {
    if (mode.overlaps() || mode.transport().uses_shared_memory) modes.push_back(mode);
  }
  std::erase_if(modes, [](const ModeSpec& mode) { return !is_safe(mode); });
  return modes;
}

// The model cannot see a few per cent, so the input's own choice, and then the plainest, stands
// unless another gains more.
ModePlan best_choice(const Config& config, const Plan& plan, const IterationModel& model) {
  const Decomposition& tiles = plan.decomposition;
  constexpr double worth_changing = 0.97;
  ModePlan best{};
  for (const ModeSpec& mode : candidate_modes(config.exchange.options.mode)) {
    for (const int wanted :
         {pattern_in_mode(config, tiles, mode).halo, 1, 2, 4, 8, 10, 16, max_halo}) {
      const int halo = std::min(wanted, tiles.narrowest());
      const IterationTime time = model.time_of(work_in(config, tiles, mode, halo));
      if (!best.iteration || time.total() < worth_changing * best.iteration->total())
        best = {mode, halo, {}, time};
    }
  }
  return best;
}

}  // namespace

Plan make_plan(const Config& config, int ranks, std::optional<int> ranks_a_node,
               const Machine& machine) {
  Plan plan;
  plan.nodes = Nodes::filled(ranks, ranks_a_node.value_or(machine.off_node.assumed() ? ranks : 1));
  plan.decomposition = decompose(config, ranks, plan.nodes);
  const Decomposition& tiles = plan.decomposition;
  plan.method = config.method().name;
  plan.imbalance = tile_imbalance(tiles);
  plan.traffic =
      count_traffic(pattern_in_mode(config, tiles, config.exchange.options.mode), plan.nodes);
  estimate_memory(config, plan);
  plan.best_tilings = best_tilings(tiles);

  const IterationModel model{{machine.on_node.figure, machine.off_node.figure, &plan.nodes},
                             machine.eager_limit.figure,
                             machine.cells.figure,
                             config.kind() != OperatorKind::uniform};
  for (const ModeSpec mode : all_modes())
    plan.modes.push_back(plan_mode(config, tiles, model, mode));
  plan.best = best_choice(config, plan, model);
  return plan;
}

}  // namespace halolab
