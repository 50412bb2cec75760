#include <algorithm>

#include "plan/exchange_model.hpp"
#include "plan/plan.hpp"

namespace halolab::app {
namespace {

// Three fields of this many doubles stay in a core's share of the caches.
constexpr double doubles_in_cache = 1 << 18;

// Smaller differences depend on details of the MPI library and the machine: these shares of an
// iteration, and of its exchanges without and with a benchmark of the mode.
constexpr double resolution_of_iteration = 0.03;
constexpr double resolution_of_modelled_exchange = 0.2;
constexpr double resolution_of_measured_exchange = 0.1;

Pattern pattern_of_level(const Workload& workload, const LevelWork& work) {
  const Distribution& distribution = work.distribution;
  const Pattern arrays = workload.pattern(distribution);
  Pattern pattern =
      pattern_for(distribution.decomposition, arrays.halo, work.ghosts, distribution.exchange);
  pattern.payload = arrays.payload;
  return pattern;
}

// Prices one level.
class LevelModel {
 public:
  LevelModel(const PlannedJob& job, const LevelWork& work, int longest_chain)
      : job_(job),
        work_(work),
        pattern_(pattern_of_level(job.workload, work)),
        tiles_(pattern_.decomposition),
        sides_(pattern_),
        one_exchange_(time_of_exchange(pattern_, mode(), job.nodes, job.machine, longest_chain)) {}

  double compute() const {
    const CellCosts& costs = job_.machine.cells.figure;
    const double cells = (tiles_.x.widest() + sides_.x * work_.extra_rings) *
                         (tiles_.y.widest() + sides_.y * work_.extra_rings);
    const bool is_in_cache = cells * work_.doubles_a_cell <= doubles_in_cache;
    const double arithmetic = cells * work_.updates * costs.update;
    const double memory = is_in_cache ? 0.0 : cells * work_.passes * costs.pass;
    return job_.load.active_share * std::max({arithmetic, memory, work_.least_seconds});
  }

  double exchange() const {
    return work_.exchanges * one_exchange_.total() - hidden() + agglomeration();
  }

  double resolution() const {
    return exchange() * (one_exchange_.is_measured ? resolution_of_measured_exchange
                                                   : resolution_of_modelled_exchange);
  }

 private:
  const ModeSpec& mode() const { return work_.distribution.exchange.mode; }

  // Coming back for the rim repeats about a halo's width of the work along each cut.
  double hidden() const {
    if (!mode().overlaps() || work_.hideable == 0) return 0.0;
    const double rim = (2 * work_.extra_rings + 1) *
                       (sides_.y / tiles_.y.widest() + 8 * sides_.x / tiles_.x.widest());
    const double pass = compute() * work_.overlapped_share / work_.hideable;
    const double beside_interior = std::min(one_exchange_.waiting, (1 - rim) * pass);
    return work_.hideable * std::max(beside_interior - 2 * rim * pass, 0.0);
  }

  double agglomeration() const {
    if (!work_.agglomerates) return 0.0;
    const bool spans_nodes = job_.nodes.of(tiles_.ranks() - 1) > 0;
    const Network& network = (spans_nodes ? job_.machine.off_node : job_.machine.on_node).figure;
    const double bytes = 1.0 * sizeof(double) * tiles_.x.widest() * tiles_.y.widest();
    return 2 * (network.latency + bytes / network.bandwidth);
  }

  const PlannedJob& job_;
  const LevelWork& work_;
  Pattern pattern_;
  const Decomposition& tiles_;
  GhostSides sides_;
  ExchangeTime one_exchange_;
};

}  // namespace

IterationTime time_of_iteration(const PlannedJob& job, const ModeSpec& mode, int halo,
                                int longest_chain) {
  const IterationWork work = job.workload.work(job.distribution(mode, halo));
  IterationTime time{.reduce = work.reductions * time_of_reduction(job.decomposition.ranks(),
                                                                   job.nodes, job.machine)};
  for (const LevelWork& level : work.levels) {
    const LevelModel model(job, level, &level == work.levels.data() ? longest_chain : 0);
    time.compute += model.compute();
    time.exchange += model.exchange();
    time.resolution += model.resolution();
  }
  if (job.slabs) {
    time.compute += job.slabs->compute;
    time.exchange += job.slabs->exchange;
  }
  time.resolution = std::max(time.resolution, resolution_of_iteration * time.total());
  return time;
}

}  // namespace halolab::app
