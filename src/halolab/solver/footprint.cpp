#include "halolab/solver/footprint.hpp"

#include <cfloat>

#include "halolab/solver/assembly/outer_faces.hpp"
#include "halolab/solver/kernels/pass.hpp"
#include "halolab/solver/methods/aggregation/cell_children.hpp"
#include "halolab/solver/methods/aggregation/cycle_shape.hpp"
#include "halolab/solver/methods/aggregation/host_graph.hpp"
#include "halolab/solver/needs.hpp"

namespace halolab {
namespace {

Method method_of(const SolverShape& shape) { return chosen_method(shape.options, shape.varying); }

bool aggregates(const SolverShape& shape) { return aggregates(shape.options, shape.varying); }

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
  const Footprint couplings =
      Footprint::of_fields(shape.varying ? stored_values(tile, shape.halo + 1) : width + height,
                           shape.varying && shape.has_sinks ? 3 : 2);
  const double walls_or_weights = 2 * (width + height);
  const int columns = std::min(shape.decomposition.x.tiles() - 1, 2);
  const int rows = shape.halo > 1 ? std::min(shape.decomposition.y.tiles() - 1, 2) : 0;
  const double messages = 2 * shape.halo * (columns * height + rows * width);
  return Footprint::of_fields(field, 2) + couplings +
         Footprint::of_fields(walls_or_weights + messages) +
         (spare_used ? spare : spare.untouched());
}

// That is not known before it does. It is usual where k varies, and along so many cells that
// rounding u spoils its second differences.
bool will_likely_refine(const SolverShape& shape) {
  const double cells = std::max(shape.grid.x.cells, shape.grid.y.cells);
  return !has_fixed_count(shape.options) &&
         (shape.varying || DBL_EPSILON * cells * cells > 100 * shape.options.tolerance);
}

Footprint refinement_footprint(const SolverShape& shape, const Box& tile) {
  const Footprint base = Footprint::of_fields(stored_values(tile, shape.halo));
  return will_likely_refine(shape) ? base : base.untouched();
}

// The faces along the walls, each with a value and a flow. Those around regions are not known, and
// few.
Footprint walls_footprint(const SolverShape& shape, const Box& tile) {
  const auto walls = [](const Partition& cut) {
    return cut.periodic() ? 0.0 : cut.tiles() == 1 ? 2.0 : 1.0;
  };
  const double faces =
      walls(shape.decomposition.x) * tile.y.size() + walls(shape.decomposition.y) * tile.x.size();
  return Footprint::of_fields(faces * sizeof(OuterFace) / sizeof(double)) +
         Footprint::of_fields(faces, 2) + Footprint::of_fields(faces).untouched();
}

// At each end of an odd ring, a block of u between two margins as wide, and for multigrid the
// block's residual. In a narrow tile, the blocks are one.
Footprint seams_footprint(const SolverShape& shape, const Box& tile) {
  const bool sor = method_of(shape) == Method::sor;
  if (!sor && (!has_levels(shape.options, shape.varying) || aggregates(shape))) return {};
  const int width = sor ? shape.halo : std::min(shape.halo, 10);
  const auto lines = [&](const Partition& cut, const Range& own) {
    if (!cut.periodic() || cut.cells() % 2 == 0 || !can_fuse_seam(cut.cells())) return 0.0;
    const int blocks = cut.tiles() == 1 && own.size() > 2 * (width + 1) ? 2 : 1;
    const int covered = cut.tiles() == 1 && blocks == 1 ? own.size() : blocks * width;
    return 2.0 * width * blocks + (sor ? 1 : 2) * covered;
  };
  return Footprint::of_scratch(lines(shape.decomposition.x, tile.x) * tile.y.size() +
                               lines(shape.decomposition.y, tile.y) * tile.x.size());
}

Range range_below(const Range& range, const LevelAxis& fine, const LevelAxis& coarse) {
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

// Cells that are this many times longer than wide merge only in pairs, until their nodes are
// square.
double stretch_of(const Grid& grid) {
  const double aspect = grid.x.spacing() / grid.y.spacing();
  const int cells_to_merge = aspect < 1 ? grid.x.cells : grid.y.cells;
  return std::min(std::max(aspect, 1 / aspect), static_cast<double>(cells_to_merge));
}

double cells_in(const Box& box) { return static_cast<double>(box.cells()); }

// A cell's first node has seven doubles and three ints, and a further one five doubles and an int.
// A K-cycle adds two doubles, and further nodes give every node a group of links. Lists run along
// the edges.
Footprint graph_level_footprint(const Box& tile, double nodes, bool has_k_cycle) {
  constexpr double int_size = 0.5;  // in doubles
  constexpr double group_size = 1.0 * sizeof(aggregation::LinkGroup) / sizeof(double);
  const double firsts = 2.0 * aggregation::CellOrder{tile}.pitch * (tile.y.size() + 2.0);
  const double further = nodes - cells_in(tile);
  const Footprint of_firsts =
      Footprint::of_fields(firsts, 2) + Footprint::of_fields(firsts * int_size, 2);
  const Footprint of_all = Footprint::of_fields(firsts + further, has_k_cycle ? 7 : 5) +
                           Footprint::of_fields((firsts + further) * int_size);
  return of_firsts + of_all + Footprint::of_fields(further > 0 ? nodes * group_size : 0) +
         Footprint::of_fields(stored_values(Lists{tile.y.size(), tile.x.size()}.rows(), 0));
}

// Each of the finest cells has an int for its parent. Where cells merge in pairs, set-up also lists
// the ends of the first level's links.
Footprint parents_footprint(const Box& tile, double stretch) {
  constexpr double ends_of_a_group = aggregation::LinkGroup::size * sizeof(aggregation::LinkEnds);
  const Footprint parents =
      Footprint::of_fields(cells_in(aggregation::covered_by_parents(tile)) / 2);
  if (stretch < 2 || std::min(tile.x.size(), tile.y.size()) <= 1) return parents;
  return parents + Footprint::of_scratch(cells_in(tile) / 2 * ends_of_a_group / sizeof(double));
}

// This takes k to be smooth.
Footprint aggregation_levels(const SolverShape& shape, Box tile) {
  aggregation::KrylovLevels krylov_levels(shape.grid.box().cells());
  double nodes = cells_in(tile);
  double stretch = stretch_of(shape.grid);
  Footprint total = parents_footprint(tile, stretch);
  for (Box grid = shape.grid.box(); tile.cells() > 1; stretch /= 2) {
    grid = aggregation::blocks_touching(grid);
    tile = aggregation::blocks_touching({{0, tile.x.size()}, {0, tile.y.size()}});
    nodes = std::max(nodes / (stretch >= 2 ? 2 : 4), cells_in(tile));
    const auto all_nodes = static_cast<std::int64_t>(cells_in(grid) * (nodes / cells_in(tile)));
    total += graph_level_footprint(tile, nodes, krylov_levels.takes_next(all_nodes, grid.cells()));
  }
  return total;
}

}  // namespace

// Coarse tiles are taken to stay with their ranks. They merge only once they are narrow.
Footprint solver_footprint(const SolverShape& shape) {
  const Box tile = shape.decomposition.tile(shape.rank);
  const bool levels = has_levels(shape.options, shape.varying);
  const int krylov = method_of(shape) != Method::cg && !aggregates(shape) ? 0 : levels ? 3 : 2;
  const int pockets = shape.has_regions ? 2 : 0;  // their sizes and sums
  const int passing = will_likely_refine(shape) ? std::min(shape.conductivity_fields, 1) : 0;
  const int more_fields = krylov + shape.coefficient_fields - passing + pockets;
  const Footprint coarse = aggregates(shape) || shape.has_regions ? aggregation_levels(shape, tile)
                           : levels                               ? geometric_levels(shape, tile)
                                                                  : Footprint{};
  return level_footprint(shape, tile) + refinement_footprint(shape, tile) +
         walls_footprint(shape, tile) + seams_footprint(shape, tile) + scratch_footprint(shape) +
         coarse + Footprint::of_fields(stored_values(tile, shape.halo), more_fields) +
         Footprint::of_fields(stored_values(tile, shape.halo), passing).untouched();
}

// A red-black pass in place keeps whole rows: of u, b and any couplings, three more than it has
// half-sweeps, and three for the residual.
Footprint scratch_footprint(const SolverShape& shape) {
  const bool levels = has_levels(shape.options, shape.varying);
  if (!sweeps_in_place(shape) || aggregates(shape) || (method_of(shape) == Method::cg && !levels))
    return {};
  const int most = !levels ? max_halo : method_of(shape) == Method::cg ? 4 : 9;
  const double rows = (shape.varying ? 5 : 2) * (std::min(shape.halo, most) + 3) + 3;
  // Multigrid starts on its coarse levels, and holds their rows while it makes the finest's.
  const double growth = method_of(shape) == Method::multigrid ? 1.5 : 1.0;
  const Box tile = shape.decomposition.tile(shape.rank);
  const int bands = std::min(shape.threads, tile.y.size());
  return Footprint::of_scratch(bands * growth * rows * tile.x.size());
}

}  // namespace halolab
