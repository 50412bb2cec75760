// The memory and the work of the hierarchy, known without making it.
#include "halolab/solver/methods/aggregation/cycle_shape.hpp"
#include "halolab/solver/methods/aggregation/hierarchy.hpp"
#include "halolab/solver/methods/aggregation/routes.hpp"
#include "halolab/solver/model/stretch.hpp"

namespace halolab::aggregation {
namespace {

// The unknowns that a finest cell has become on the level so many below it. Stretched cells merge
// only in pairs, until their unknowns are square.
double share_left(const std::vector<double>& stretches, int depth) {
  double sum = 0.0;
  for (const double stretch : stretches)
    sum += std::exp2(std::min(std::ilogb(stretch), depth) - 2 * depth);
  return sum / static_cast<double>(stretches.size());
}

double cells_in(const Box& box) { return static_cast<double>(box.cells()); }

// A cell's first unknown has seven doubles and three ints, and a further one five doubles and an
// int. A K-cycle adds two doubles, and further unknowns give every unknown a group of links. Lists
// run along the edges.
Footprint graph_level_footprint(const Box& tile, double unknowns, bool has_k_cycle) {
  constexpr double int_size = 0.5;  // in doubles
  constexpr double group_size = 1.0 * sizeof(LinkGroup) / sizeof(double);
  const double firsts = 2.0 * CellOrder{tile}.pitch * (tile.y.size() + 2.0);
  const double further = unknowns - cells_in(tile);
  const Footprint of_firsts =
      Footprint::of_fields(firsts, 2) + Footprint::of_fields(firsts * int_size, 2);
  const Footprint of_all = Footprint::of_fields(firsts + further, has_k_cycle ? 7 : 5) +
                           Footprint::of_fields((firsts + further) * int_size);
  return of_firsts + of_all + Footprint::of_fields(further > 0 ? unknowns * group_size : 0) +
         Footprint::of_fields(Lists{tile.y.size(), tile.x.size()}.all_values());
}

// Each of the finest cells has an int for its parent. Where cells merge in pairs, set-up also lists
// the ends of the first level's links.
Footprint parents_footprint(const Box& tile, double share_in_pairs) {
  constexpr double ends_of_a_group = LinkGroup::size * sizeof(LinkEnds);
  const Footprint parents = Footprint::of_fields(cells_in(covered_by_parents(tile)) / 2);
  if (std::min(tile.x.size(), tile.y.size()) <= 1) return parents;
  return parents + Footprint::of_scratch(share_in_pairs * cells_in(tile) / 2 * ends_of_a_group /
                                         sizeof(double));
}

}  // namespace

Footprint footprint_of_levels(const SolverShape& shape) {
  Box tile = shape.tile();
  KrylovLevels krylov_levels(shape.grid.box().cells());
  const std::vector<double> stretches = sample_stretches(shape.grid, shape.coordinates, tile);
  const double share_in_pairs = 4 * share_left(stretches, 1) - 1;
  Footprint total = parents_footprint(tile, share_in_pairs);
  Box grid = shape.grid.box();
  for (int depth = 1; tile.cells() > 1; ++depth) {
    grid = blocks_touching(grid);
    tile = blocks_touching({{0, tile.x.size()}, {0, tile.y.size()}});
    const double unknowns =
        std::max(cells_in(shape.tile()) * share_left(stretches, depth), cells_in(tile));
    const auto all_unknowns =
        static_cast<std::int64_t>(cells_in(grid) * (unknowns / cells_in(tile)));
    total +=
        graph_level_footprint(tile, unknowns, krylov_levels.takes_next(all_unknowns, grid.cells()));
  }
  return total;
}

void count_cycle(const Geometry& geometry, IterationWork& work) {
  constexpr int exchanges_a_visit = 2 * half_sweeps;
  WorkCounter(geometry, work.levels.front()).chains(exchanges_a_visit, 1, 16);
  KrylovLevels krylov_levels(geometry.box().cells());
  Distribution spread = work.levels.front().distribution;
  spread.halo = 1;
  for (double visits = 1; spread.decomposition.box().cells() > 1;) {
    const Decomposition fine = spread.decomposition;
    const std::int64_t cells = std::int64_t{fine.x.halved().cells()} * fine.y.halved().cells();
    const Decomposition& tiles = spread.decomposition = coarse_tiles(fine, cells);
    const bool shared = tiles.x.tiles() * tiles.y.tiles() > 1;
    const auto depth = static_cast<int>(work.levels.size());
    const double unknowns = std::max(cells_in(geometry.box()) * share_left(work.stretches, depth),
                                     cells_in(tiles.box()));
    const double density = unknowns / cells_in(tiles.box());
    const bool krylov = krylov_levels.takes_next(static_cast<std::int64_t>(unknowns), cells);
    if (krylov && shared) work.reductions += 4 * visits;
    if (krylov) visits *= 2;
    WorkCounter(geometry, work.add_level(spread, Ghosts::without_corners))
        .chains(shared ? visits * (exchanges_a_visit + (krylov ? 1 : 0)) : 0, 3 * visits * density,
                20 * visits * density);
  }
}

}  // namespace halolab::aggregation
