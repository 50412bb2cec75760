// A test holds these counts of exchanges and reductions to those of real solves.
#include "halolab/solver/workload.hpp"

#include <algorithm>
#include <cmath>

#include "halolab/solver/multigrid/coarse_level.hpp"
#include "halolab/solver/needs.hpp"
#include "halolab/solver/passes/pass.hpp"

namespace halolab {
namespace {

constexpr int reductions_a_sum = 2;  // its digits, and its largest term

// Counts work on one level.
class Tally {
 public:
  Tally(const Geometry& geometry, LevelWorkload& work) : geometry_(geometry), work_(work) {}

  void jacobi(int sweeps, double times) { add(sweeps, work_.distribution.halo, sweeps, 0, times); }
  void residual(double times) { add(1, 1, 1.5, 0, times); }

  // Rows are split by colour on their way into a pass and joined on their way out, which costs as
  // much as several sweeps.
  void red_black(const Stages& stages, bool from_zero, double times = 1.0) {
    const int halo = geometry_.has_odd_ring() ? 1 : work_.distribution.halo;
    const int rings = stages.half_sweeps + (stages.needs_residual() ? 1 : 0);
    const int transfers = (stages.prolong ? 1 : 0) + (stages.needs_residual() ? 1 : 0);
    add(rings, halo, 0.5 * stages.half_sweeps + 1.5 * transfers, 2.5, times);
    if (stages.prolong && halo == 1) add_passes(1, 2.5, times);
    if (from_zero) work_.hideable = work_.exchanges -= times;
  }

  // Dot products, the new direction, and the step: one exchange, in four passes.
  void conjugate_gradients() {
    work_.hideable = ++work_.exchanges;
    work_.passes += 3.5;
    work_.updates += 8;
  }

 private:
  void add(int rings, int halo, double updates, double updates_a_pass, double times) {
    const double passes = std::ceil(static_cast<double>(rings) / halo);
    add_passes(passes, updates_a_pass, times);
    work_.hideable = work_.exchanges += times * passes;
    work_.updates += times * updates;
    work_.extra_rings = std::max(work_.extra_rings, (rings / passes - 1) / 2);
  }
  void add_passes(double passes, double updates_a_pass, double times) {
    work_.passes += times * passes;
    work_.updates += times * passes * updates_a_pass;
  }

  const Geometry& geometry_;
  LevelWorkload& work_;
};

void add_cycle(Geometry geometry, bool symmetric, std::vector<LevelWorkload>& levels) {
  for (int depth = 0; can_coarsen(geometry); ++depth, geometry = coarsened(geometry)) {
    Tally tally(geometry, levels.back());
    const int half_sweeps = half_sweeps_each_way(depth, symmetric);
    if (depth == 0 && !symmetric) {
      tally.red_black({.prolong = true, .half_sweeps = 2 * half_sweeps, .restrict = true}, false);
    } else {
      // CG's first pass exchanges its residual, as any other pass does u.
      tally.red_black({.half_sweeps = half_sweeps, .restrict = true}, /*from_zero=*/depth > 0);
      tally.red_black({.prolong = true, .half_sweeps = half_sweeps}, false);
    }

    const Decomposition& fine = levels.back().distribution.decomposition;
    LevelWorkload coarse{coarse_distribution(geometry, levels.back().distribution)};
    const Decomposition& tiles = coarse.distribution.decomposition;
    coarse.regroups = tiles.x.tiles() < fine.x.tiles() || tiles.y.tiles() < fine.y.tiles();
    levels.push_back(coarse);
  }
  // b on the way down, and u on the way up.
  for (std::size_t depth = 1; depth < levels.size(); ++depth) levels[depth].exchanges += 2;
}

}  // namespace

Workload workload_of(const Geometry& geometry, const Distribution& distribution,
                     const SolverOptions& options, bool varying_k) {
  const Method method = chosen_method(options, varying_k);
  const bool cycles = has_levels(options, varying_k);
  const std::int64_t usual = iterations_a_check(method, cycles);
  const auto interval = static_cast<int>(std::min(options.check_every.value_or(usual), usual));
  const double checks = 1.0 / interval;
  Workload work{{{distribution, corners_needed(options, varying_k, distribution.halo)}},
                /*reductions=*/checks};
  Tally finest(geometry, work.levels.front());
  if (method == Method::jacobi) finest.jacobi(interval, checks);
  if (method == Method::sor) finest.red_black({.half_sweeps = 2 * interval}, false, checks);
  if (method != Method::multigrid) finest.residual(checks);
  if (method == Method::cg) {
    finest.conjugate_gradients();
    // A singular problem's residual loses its mean, by a sum of two passes and a count.
    work.reductions += 2 * reductions_a_sum + (geometry.singular() ? 2 * reductions_a_sum + 1 : 0);
  }
  if (cycles) add_cycle(geometry, /*symmetric=*/method == Method::cg, work.levels);
  return work;
}

}  // namespace halolab
