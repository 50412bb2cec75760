#include "plan/plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "halolab/exchange/transport.hpp"

namespace halolab::app {
namespace {

int halo_of_run(const Plan& plan, const ModeSpec& mode) {
  return plan.workload.halo(plan.decomposition, mode, plan.workload.config().decomposition.halo);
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

void estimate_memory(Plan& plan) {
  const Decomposition& tiles = plan.decomposition;
  const int halo = halo_of_run(plan, plan.workload.config().exchange.options.mode);
  const auto memory_of = [&](int rank) {
    return Footprint{.resident = usual_program_bytes} + plan.workload.memory({tiles, halo}, rank);
  };
  plan.root_memory = memory_of(0);
  std::set<std::pair<int, int>> sizes_seen;
  for (int rank = 1; rank < tiles.ranks(); ++rank) {
    const Box tile = tiles.tile(rank);
    if (!sizes_seen.insert({tile.x.size(), tile.y.size()}).second) continue;
    plan.most_memory = larger(plan.most_memory, memory_of(rank));
  }
}

ModePlan plan_mode(const Plan& plan, const ModeSpec& mode) {
  ModePlan row{mode, halo_of_run(plan, mode)};
  const Distribution distribution = plan.distribution(mode, row.halo);
  row.forecast = forecast(plan.workload.pattern(distribution), mode,
                          plan.machine.eager_limit.figure, plan.interconnect());
  if (row.forecast.verdict == Verdict::safe || row.forecast.verdict == Verdict::unsafe)
    row.iteration = time_of_iteration(plan, mode, row.halo, row.forecast.expected.longest_chain);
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
ModePlan best_choice(const Plan& plan) {
  constexpr double worth_changing = 0.97;
  ModePlan best{};
  for (const ModeSpec& mode : candidate_modes(plan.workload.config().exchange.options.mode)) {
    for (const int wanted : {halo_of_run(plan, mode), 1, 2, 4, 8, 10, 16, max_halo}) {
      const int halo = plan.workload.halo(plan.decomposition, mode, wanted);
      const IterationTime time = time_of_iteration(plan, mode, halo);
      if (!best.iteration || time.total() < worth_changing * best.iteration->total())
        best = {mode, halo, {}, time};
    }
  }
  return best;
}

}  // namespace

Plan make_plan(const Workload& workload, int ranks, std::optional<int> ranks_a_node,
               const Machine& machine) {
  Plan plan{workload, machine, ranks_a_node};
  plan.nodes = Nodes::filled(ranks, ranks_a_node.value_or(machine.off_node.assumed() ? ranks : 1));
  plan.decomposition = decompose(workload.config(), ranks, plan.nodes);
  const Decomposition& tiles = plan.decomposition;
  plan.imbalance = tile_imbalance(tiles);
  const ModeSpec& own = workload.config().exchange.options.mode;
  plan.traffic =
      count_traffic(workload.pattern(plan.distribution(own, halo_of_run(plan, own))), plan.nodes);
  estimate_memory(plan);
  plan.best_tilings = best_tilings(tiles);
  for (const ModeSpec mode : all_modes()) plan.modes.push_back(plan_mode(plan, mode));
  plan.best = best_choice(plan);
  return plan;
}

}  // namespace halolab::app
