// The memory and the work of the hierarchy, known without making it.
#include "halolab/solver/methods/geometric/hierarchy.hpp"

namespace halolab {
namespace {

Range range_below(const Range& range, const LevelAxis& fine, const LevelAxis& coarse) {
  return {0, fine.cells == coarse.cells ? range.size() : (range.size() + 1) / 2};
}

}  // namespace

Footprint geometric_footprint(const SolverShape& shape) {
  Footprint total = seams_footprint(shape, std::min(shape.halo, rings_of_finest_visit), 2);
  Box tile = shape.tile();
  for (Geometry fine = finest_geometry(shape.grid, {}); can_coarsen(fine);) {
    const Geometry coarse = coarsened(fine);
    tile = {range_below(tile.x, fine.x, coarse.x), range_below(tile.y, fine.y, coarse.y)};
    total += level_footprint(shape, tile, !shape.can_work_in_place());
    fine = coarse;
  }
  return total;
}

void count_geometric_cycle(Geometry geometry, bool as_preconditioner, IterationWork& work) {
  for (int depth = 0; can_coarsen(geometry); ++depth, geometry = coarsened(geometry)) {
    WorkCounter counter(geometry, work.levels.back());
    if (depth == 0 && !as_preconditioner) {
      counter.red_black(stages_of(Visit::finest, geometry, {}), /*from_zero=*/false);
    } else {
      // A preconditioner's first pass exchanges its residual, as any other pass does u.
      counter.red_black(stages_of(Visit::down, geometry, {}), /*from_zero=*/depth > 0);
      counter.red_black(stages_of(Visit::up, geometry, {}), /*from_zero=*/false);
    }
    // b is exchanged on the way down, and u on the way up.
    work.add_level(coarse_distribution(geometry, work.levels.back().distribution),
                   Ghosts::with_corners)
        .exchanges += 2;
  }
  WorkCounter(geometry, work.levels.back())
      .red_black(stages_of_coarsest(geometry), /*from_zero=*/true);
}

}  // namespace halolab
