// A test holds these counts of exchanges and reductions to those of real solves.
#include "halolab/solver/iteration_work.hpp"

#include <algorithm>
#include <cmath>

#include "halolab/solver/methods/aggregation/cycle_shape.hpp"
#include "halolab/solver/methods/aggregation/routes.hpp"
#include "halolab/solver/methods/geometric/coarse_level.hpp"
#include "halolab/solver/methods/geometric/visits.hpp"
#include "halolab/solver/needs.hpp"

namespace halolab {
namespace {

// Counts work on one level.
class Tally {
 public:
  Tally(const Geometry& geometry, LevelWork& work) : geometry_(geometry), work_(work) {}

  void jacobi(int sweeps, double times) { add(sweeps, work_.distribution.halo, sweeps, 0, times); }
  void residual(double times) { add(1, 1, 1.5, 0, times); }

  // Rows are split by colour on their way into a pass and joined on their way out, which costs as
  // much as several sweeps.
  void red_black(const Stages& stages, bool from_zero, double times = 1.0) {
    const int halo = has_unfused_seam(geometry_) ? 1 : work_.distribution.halo;
    const int rings = stages.half_sweeps + (stages.needs_residual() ? 1 : 0);
    const int transfers = (stages.prolong ? 1 : 0) + (stages.needs_residual() ? 1 : 0);
    add(rings, half_sweeps_within(halo, geometry_), 0.5 * stages.half_sweeps + 1.5 * transfers, 2.5,
        times);
    if (stages.prolong && halo == 1) add_passes(1, 2.5, times);
    if (geometry_.has_seam() && halo == 1) work_.exchanges += times * stages.half_sweeps;
    if (from_zero) add_hideable_exchanges(-times);
  }

  // Dot products, the new direction, and the step: one exchange, in four passes.
  void plain_cg() {
    add_hideable_exchanges(1);
    work_.passes += 3.5;
    work_.updates += 8;
  }

  // Loops that share their trips through memory, and whose exchanges nothing hides.
  void chains(double exchanges, double passes, double updates) {
    work_.exchanges += exchanges;
    work_.passes += passes;
    work_.updates += updates;
  }

 private:
  void add(int rings, int halo, double updates, double updates_a_pass, double times) {
    const double passes = std::ceil(static_cast<double>(rings) / halo);
    add_passes(passes, updates_a_pass, times);
    add_hideable_exchanges(times * passes);
    work_.updates += times * updates;
    work_.extra_rings = std::max(work_.extra_rings, (rings / passes - 1) / 2);
  }
  void add_hideable_exchanges(double count) {
    work_.exchanges += count;
    work_.hideable += count;
  }
  void add_passes(double passes, double updates_a_pass, double times) {
    work_.passes += times * passes;
    work_.updates += times * passes * updates_a_pass;
  }

  const Geometry& geometry_;
  LevelWork& work_;
};

bool has_fewer_tiles(const Decomposition& coarse, const Decomposition& fine) {
  return coarse.x.tiles() < fine.x.tiles() || coarse.y.tiles() < fine.y.tiles();
}

void add_geometric_cycle(Geometry geometry, bool for_cg, std::vector<LevelWork>& levels) {
  for (int depth = 0; can_coarsen(geometry); ++depth, geometry = coarsened(geometry)) {
    Tally tally(geometry, levels.back());
    if (depth == 0 && !for_cg) {
      tally.red_black(stages_of(Visit::finest, geometry, {}), false);
    } else {
      // CG's first pass exchanges its residual, as any other pass does u.
      tally.red_black(stages_of(Visit::down, geometry, {}), /*from_zero=*/depth > 0);
      tally.red_black(stages_of(Visit::up, geometry, {}), false);
    }

    const Decomposition& fine = levels.back().distribution.decomposition;
    LevelWork coarse{coarse_distribution(geometry, levels.back().distribution)};
    coarse.agglomerates = has_fewer_tiles(coarse.distribution.decomposition, fine);
    levels.push_back(coarse);
  }
  Tally(geometry, levels.back()).red_black(stages_of_coarsest(geometry), /*from_zero=*/true);
  // b on the way down, and u on the way up.
  for (std::size_t depth = 1; depth < levels.size(); ++depth) levels[depth].exchanges += 2;
}

// As if every coarse cell had one node, which is so unless k is rough.
void add_aggregation_cycle(const Geometry& geometry, IterationWork& work) {
  constexpr int exchanges_a_visit = 2 * aggregation::half_sweeps;
  Tally(geometry, work.levels.front()).chains(exchanges_a_visit, 1, 16);
  aggregation::KrylovLevels krylov_levels(geometry.box().cells());
  Distribution spread = work.levels.front().distribution;
  spread.halo = 1;
  for (double visits = 1; spread.decomposition.box().cells() > 1;) {
    const Decomposition fine = spread.decomposition;
    const std::int64_t cells = std::int64_t{fine.x.halved().cells()} * fine.y.halved().cells();
    const Decomposition& tiles = spread.decomposition = aggregation::coarse_tiles(fine, cells);
    const bool shared = tiles.x.tiles() * tiles.y.tiles() > 1;
    const bool krylov = krylov_levels.takes_next(cells, cells);
    if (krylov && shared) work.reductions += 4 * visits;
    if (krylov) visits *= 2;
    LevelWork coarse{spread, Corners::without};
    coarse.agglomerates = has_fewer_tiles(tiles, fine);
    Tally(geometry, coarse)
        .chains(shared ? visits * (exchanges_a_visit + (krylov ? 1 : 0)) : 0, 3 * visits,
                20 * visits);
    work.levels.push_back(coarse);
  }
}

}  // namespace

IterationWork work_of_iteration(const Geometry& geometry, const Distribution& distribution,
                                const SolverOptions& options, bool varying) {
  const Method method = chosen_method(options, varying);
  const bool cycles = has_levels(options, varying);
  const std::int64_t usual = iterations_a_check(method, cycles);
  const auto interval = static_cast<int>(std::min(options.check_every.value_or(usual), usual));
  const double checks = 1.0 / interval;
  IterationWork work{{{distribution, corners_needed(options, varying, distribution.halo)}},
                     /*reductions=*/checks};
  Tally finest(geometry, work.levels.front());
  if (method == Method::jacobi) finest.jacobi(interval, checks);
  if (method == Method::sor) finest.red_black({.half_sweeps = 2 * interval}, false, checks);
  if (!cycles) finest.residual(checks);
  const bool flexible_cg = cycles && (method == Method::cg || varying);
  const bool plain_cg = !cycles && method == Method::cg;
  if (plain_cg) finest.plain_cg();
  if (flexible_cg) finest.chains(3, 3.5, 10);
  // A singular problem's residual also loses its mean.
  if (plain_cg || flexible_cg)
    work.reductions += (plain_cg ? 2 : 1) + (geometry.singular() ? 1 : 0);
  if (cycles)
    varying ? add_aggregation_cycle(geometry, work)
            : add_geometric_cycle(geometry, flexible_cg, work.levels);
  return work;
}

}  // namespace halolab
