// The memory and the work of the hierarchy, known without making it.
#include "halolab/solver/methods/aggregation/cycle_shape.hpp"
#include "halolab/solver/methods/aggregation/hierarchy.hpp"
#include "halolab/solver/methods/aggregation/routes.hpp"

namespace halolab::aggregation {
namespace {

// The unknowns that a finest cell has become on the level so many below it, or 0 if there is no
// such level. A cell that can merge only along its stronger coupling does so until its unknowns are
// about square. One whose sink forbids even that has dropped out, and leaves only its place.
double share_left(const CouplingSample& sample, int depth) {
  const double side = std::exp2(depth);
  const double gain_of_sinks = std::pow(3, depth - 1);  // on the couplings, by the level above
  double parts = 0.0;
  double alive = 0.0;
  for (const auto& [stretch, sink] : sample.cells) {
    const double weaker_quality = (1 + stretch * stretch) * (1 + gain_of_sinks * sink / 2);
    const bool is_alive = weaker_quality / (stretch * stretch) <= worst_quality;
    parts += is_alive && weaker_quality > worst_quality ? std::clamp(stretch, 2.0, side) : 1.0;
    alive += is_alive ? 1.0 : 0.0;
  }
  if (alive == 0) return 0.0;
  // Fitted to the memory of random media, whose first unknowns have listed links too.
  const double for_roughness = 0.8 * sample.roughness * std::pow(3, -depth) * alive / parts;
  return parts / static_cast<double>(sample.cells.size()) / (side * side) + for_roughness;
}

double cells_in(const Box& box) { return static_cast<double>(box.cells()); }

// In doubles.
constexpr double int_size = 0.5;
constexpr double pair_size = 1.0 * sizeof(LinkPair) / sizeof(double);

// An unknown has a sink, a weight and three vectors, and two more for a K-cycle. A cell has two
// couplings and a set of children. Lists run along the edges.
Footprint level_without_links(const Box& tile, double further, bool has_k_cycle) {
  const double places = CellOrder::places_for(tile, 1);
  return Footprint::of_fields(places + further, has_k_cycle ? 7 : 5) +
         Footprint::of_fields(places, 2) + Footprint::of_fields(cells_in(tile) * int_size) +
         Footprint::of_fields(Lists{tile.y.size(), tile.x.size()}.all_values());
}

// Each further unknown comes with three pairs of links, and is a stray or a splinter twice.
Footprint links_of(const Box& tile, double further) {
  if (further <= 0) return {};
  const double places = CellOrder::places_for(tile, 1);
  return Footprint::of_fields(3 * further * pair_size) + Footprint::of_fields(further, 2) +
         Footprint::of_fields(places + further) + Footprint::of_fields(places * int_size, 2);
}

// As in a grid, where a cell has four.
std::int64_t links_for(double unknowns) { return 4 * static_cast<std::int64_t>(unknowns); }

}  // namespace

Footprint footprint_of_levels(const SolverShape& shape) {
  Box tile = shape.tile();
  KrylovLevels krylov_levels(shape.grid.box().cells());
  Footprint total;
  Box grid = shape.grid.box();
  for (int depth = 1; tile.cells() > 1; ++depth) {
    grid = blocks_touching(grid);
    tile = blocks_touching({{0, tile.x.size()}, {0, tile.y.size()}});
    const double share = share_left(shape.couplings, depth);
    if (share == 0) break;
    const double further = std::max(cells_in(shape.tile()) * share - cells_in(tile), 0.0);
    const double all_unknowns = cells_in(grid) * (1 + further / cells_in(tile));
    const bool has_k_cycle =
        krylov_levels.takes_next(static_cast<std::int64_t>(all_unknowns), links_for(all_unknowns));
    total += level_without_links(tile, further, has_k_cycle) + links_of(tile, further);
  }
  return total;
}

void count_cycle(const Geometry& geometry, IterationWork& work) {
  constexpr int exchanges_a_visit = 2 * half_sweeps;
  WorkCounter(geometry, work.levels.front()).chains(exchanges_a_visit, 1, 10);
  KrylovLevels krylov_levels(geometry.box().cells());
  Distribution spread = work.levels.front().distribution;
  spread.halo = 1;
  for (double visits = 1; spread.decomposition.box().cells() > 1;) {
    const Decomposition fine = spread.decomposition;
    const std::int64_t cells = std::int64_t{fine.x.halved().cells()} * fine.y.halved().cells();
    const Decomposition& tiles = spread.decomposition = coarse_tiles(fine, cells);
    const bool shared = tiles.x.tiles() * tiles.y.tiles() > 1;
    const auto depth = static_cast<int>(work.levels.size());
    const double share = share_left(work.couplings, depth);
    const double unknowns = std::max(cells_in(geometry.box()) * share, cells_in(tiles.box()));
    const double density = unknowns / cells_in(tiles.box());
    const bool krylov =
        krylov_levels.takes_next(static_cast<std::int64_t>(unknowns), links_for(unknowns));
    if (krylov && shared) work.reductions += 3 * visits;
    if (krylov) visits *= 2;
    WorkCounter(geometry, work.add_level(spread, Ghosts::without_corners))
        .chains(shared ? visits * (exchanges_a_visit + (krylov ? 1 : 0)) : 0, 3 * visits * density,
                14 * visits * density);
  }
}

}  // namespace halolab::aggregation
