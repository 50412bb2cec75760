#include "halolab/solver/footprint.hpp"

#include <cfloat>

#include "halolab/solver/aggregation/cell_children.hpp"
#include "halolab/solver/needs.hpp"
#include "halolab/solver/operator/geometry.hpp"

namespace halolab {
namespace {

Method method_of(const SolverShape& shape) { return chosen_method(shape.options, shape.varying_k); }

bool aggregates(const SolverShape& shape) { return aggregates(shape.options, shape.varying_k); }

bool sweeps_in_place(const SolverShape& shape) {
  return on_host && shape.mode != Mode::overlap && method_of(shape) != Method::jacobi;
}

// Of one level: u, b and the spare; the operator; tables along its edges; and packed messages.
Footprint level_footprint(const SolverShape& shape, const Box& tile) {
  const double field = stored_values(tile, shape.halo);
  const double width = tile.x.size();
  const double height = tile.y.size();
  const Footprint spare = Footprint::of_fields(field);
  // With aggregation it serves to estimate the error.
  const bool spare_used =
      !sweeps_in_place(shape) || (aggregates(shape) && !has_fixed_count(shape.options));
  const double couplings =
      2 * (shape.varying_k ? stored_values(tile, shape.halo + 1) : width + height);
  const double walls_or_weights = 2 * (width + height);
  const int columns = std::min(shape.decomposition.x.tiles() - 1, 2);
  const int rows = shape.halo > 1 ? std::min(shape.decomposition.y.tiles() - 1, 2) : 0;
  const double messages = 2 * shape.halo * (columns * height + rows * width);
  return Footprint::of_fields(2 * field + couplings + walls_or_weights + messages) +
         (spare_used ? spare : spare.untouched());
}

// That is not known before it does. It is usual where k varies, and along so many cells that
// rounding u spoils its second differences.
bool will_likely_refine(const SolverShape& shape) {
  const double cells = std::max(shape.grid.x.cells, shape.grid.y.cells);
  return !has_fixed_count(shape.options) &&
         (shape.varying_k || DBL_EPSILON * cells * cells > 100 * shape.options.tolerance);
}

// The base, and a copy of b beside each wall that holds u.
Footprint refinement_footprint(const SolverShape& shape, const Box& tile) {
  const auto walls = [&](Side lower, const Partition& cut) {
    const int held =
        shape.boundaries[lower].anchors() + shape.boundaries[opposite(lower)].anchors();
    return std::min(held, cut.tiles() == 1 ? 2 : 1);
  };
  const Footprint base = Footprint::of_fields(stored_values(tile, shape.halo));
  const Footprint copies = Footprint::of_fields(
      walls(Side::left, shape.decomposition.x) * stored_values({{0, 1}, tile.y}, 0) +
      walls(Side::bottom, shape.decomposition.y) * stored_values({tile.x, {0, 1}}, 0));
  return (will_likely_refine(shape) ? base : base.untouched()) +
         (shape.has_wall_values ? copies : copies.untouched());
}

Range range_below(const Range& range, const Ruler& fine, const Ruler& coarse) {
  return {0, fine.cells == coarse.cells ? range.size() : (range.size() + 1) / 2};
}

Footprint geometric_levels(const SolverShape& shape, Box tile) {
  Footprint total;
  for (Geometry fine = finest_geometry(shape.grid, {}); can_coarsen(fine);) {
    const Geometry coarse = coarsened(fine);
    tile = {range_below(tile.x, fine.x, coarse.x), range_below(tile.y, fine.y, coarse.y)};
    total += level_footprint(shape, tile);
    fine = coarse;
  }
  return total;
}

// As if every coarse cell had one node. Each has seven doubles and three ints, and on some levels
// two doubles more. Each of the finest cells has an int for its parent.
Footprint aggregation_levels(Box tile) {
  double values = 0.5 * static_cast<double>(aggregation::covered_by_parents(tile).cells());
  while (tile.cells() > 1) {
    tile = aggregation::blocks_touching({{0, tile.x.size()}, {0, tile.y.size()}});
    values += 9.0 * 2 * aggregation::CellOrder{tile}.pitch() * (tile.y.size() + 2.0);
  }
  return Footprint::of_fields(values);
}

}  // namespace

// Coarse tiles are taken to stay with their ranks. They merge only once they are narrow.
Footprint solver_footprint(const SolverShape& shape) {
  const Box tile = shape.decomposition.tile(shape.rank);
  const bool levels = has_levels(shape.options, shape.varying_k);
  const int krylov = method_of(shape) != Method::cg && !aggregates(shape) ? 0 : levels ? 3 : 2;
  // k is freed after the set-up, before CG first touches its vectors.
  const int more_fields = std::max(krylov, shape.varying_k ? 1 : 0);
  const Footprint coarse = !levels             ? Footprint{}
                           : aggregates(shape) ? aggregation_levels(tile)
                                               : geometric_levels(shape, tile);
  return level_footprint(shape, tile) + refinement_footprint(shape, tile) +
         scratch_footprint(shape) + coarse +
         Footprint::of_fields(more_fields * stored_values(tile, shape.halo));
}

// A red-black pass in place keeps whole rows: of u, b and any couplings, three more than it has
// half-sweeps, and three for the residual.
Footprint scratch_footprint(const SolverShape& shape) {
  const bool levels = has_levels(shape.options, shape.varying_k);
  if (!sweeps_in_place(shape) || aggregates(shape) || (method_of(shape) == Method::cg && !levels))
    return {};
  const int most = !levels ? max_halo : method_of(shape) == Method::cg ? 4 : 9;
  const double rows = (shape.varying_k ? 5 : 2) * (std::min(shape.halo, most) + 3) + 3;
  // Multigrid starts on its coarse levels, and holds their rows while it makes the finest's.
  const double growth = method_of(shape) == Method::multigrid ? 1.5 : 1.0;
  const Box tile = shape.decomposition.tile(shape.rank);
  const int bands = std::min(shape.threads, tile.y.size());
  return Footprint::of_scratch(bands * growth * rows * tile.x.size());
}

}  // namespace halolab
