#include "plan/rivalry.hpp"

#include <algorithm>

#include "plan/plan.hpp"

namespace halolab::app {
namespace {

constexpr std::int64_t most_ranks_searched = 1 << 20;
constexpr std::int64_t fewest_cells_a_rank = 256;

// Tiles such as 4x2 fit only one count, so the others get automatic ones. The default mode stands
// in for one that may hang.
std::optional<double> seconds_an_iteration(const Workload& workload, int ranks,
                                           std::optional<int> ranks_a_node,
                                           const Machine& machine) {
  const TileRequest& asked = workload.config().decomposition;
  for (const TileRequest& request : {asked, TileRequest{.placement = asked.placement}}) {
    try {
      const PlannedJob job = planned_job(workload, request, ranks, ranks_a_node, machine);
      const ModeSpec mode = is_safe(job.own_mode()) ? job.own_mode() : ExchangeOptions{}.mode;
      return time_of_iteration(job, mode, job.halo_of_run(mode)).total();
    } catch (const Error& error) {
      if (error.fault() != Fault::input) throw;
    }
  }
  return std::nullopt;
}

std::set<int> with_powers_of_two(std::set<int> counts, const Grid& grid) {
  const std::int64_t cells = std::int64_t{grid.x.cells} * grid.y.cells;
  const std::int64_t most = std::max<std::int64_t>(
      std::min(cells / fewest_cells_a_rank, most_ranks_searched), *counts.rbegin());
  for (int ranks = 1; ranks <= most; ranks *= 2) counts.insert(ranks);
  return counts;
}

}  // namespace

std::optional<Rivalry> find_rivalry(const Workload& workload, const std::set<int>& rank_counts,
                                    std::optional<int> ranks_a_node, const Machine& machine) {
  const std::optional<Workload::Rival> rival = workload.rival();
  if (!rival) return std::nullopt;
  Rivalry found{std::string(rival->workload->label()), rival->setting};
  for (const int ranks : with_powers_of_two(rank_counts, workload.config().grid)) {
    const bool was_asked_for = rank_counts.contains(ranks);
    if (found.first_win && !was_asked_for) continue;
    const auto own = seconds_an_iteration(workload, ranks, ranks_a_node, machine);
    const auto other = seconds_an_iteration(*rival->workload, ranks, ranks_a_node, machine);
    if (!own || !other) continue;
    const Rivalry::Point point{ranks, rival->own_iterations * *own, rival->iterations * *other};
    found.most_ranks_tried = ranks;
    if (was_asked_for) found.points.push_back(point);
    if (!found.first_win && point.rival_wins()) found.first_win = point;
  }
  return found.most_ranks_tried > 0 ? std::optional(found) : std::nullopt;
}

}  // namespace halolab::app
