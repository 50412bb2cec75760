#include "halolab/solver/methods/aggregation/hierarchy.hpp"

#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "halolab/error.hpp"
#include "halolab/solver/level/dot_products.hpp"
#include "halolab/solver/methods/aggregation/coarsening.hpp"
#include "halolab/solver/methods/aggregation/cycle_shape.hpp"

namespace halolab::aggregation {
namespace {

// Unknowns and links are numbered in ints.
constexpr std::int64_t most_cells_a_tile = 500'000'000;

bool has_one_tile(const TimedLevel& level) {
  return level.tiles().x.tiles() * level.tiles().y.tiles() == 1;
}

// These two serve the finest level, which is told its fields, and the graphs alike.
Chain smoothing_from_zero(auto& level, const auto&... fields) {
  Chain chain = level.half_sweep_from_zero(fields...);
  for (int n = 1; n < half_sweeps; ++n) chain = std::move(chain) + level.half_sweep(n, fields...);
  return chain;
}

Chain smoothing(auto& level, const auto&... fields) {
  Chain chain;
  for (int n = half_sweeps - 1; n >= 0; --n)
    chain = std::move(chain) + level.half_sweep(n, fields...);
  return chain;
}

void combine(const Box& rows, double own_factor, Cells own, double factor, Cells other) {
  for_each_cell(
      "halolab::aggregation::combine", rows, KOKKOS_LAMBDA(int i, int j) {
        own(i, j) = multiply_add(factor, other(i, j), own_factor * own(i, j));
      });
}

}  // namespace

void require_room_for(const Decomposition& tiles) {
  const Box tile{{0, tiles.x.widest()}, {0, tiles.y.widest()}};
  if (tile.grown(SplitStencils::rings).cells() <= most_cells_a_tile) return;
  throw SharedError(
      Fault::input,
      "where k varies, a tile can have at most 500,000,000 cells with its ghosts; use more ranks");
}

Hierarchy::Hierarchy(Level& finest) : finest_(finest), cells_(finest), alone_(MPI_COMM_SELF) {
  const ExchangeOptions& options = finest.distribution().exchange;
  double least_strength = 1 / worst_quality;
  KrylovLevels krylov_levels(finest.geometry().box().cells());
  std::optional<Coarsened> made = cells_.coarsen(least_strength);
  while (made) {
    Coarse& level =
        coarse_.emplace_back(finest.comm(), *made, static_cast<int>(coarse_.size()) + 1);
    const HostGraph graph = std::move(made->graph);
    made.reset();
    if (krylov_levels.takes_next(graph.total_unknowns,
                                 finest.comm().reduced(graph.count_links(), MPI_SUM))) {
      level.first = level.new_vector();
      level.first_inflow = level.new_vector();
    }
    // Within the last cell, blocks no longer grow, and only lower standards ensure an end.
    if (level.tiles().box().cells() == 1) least_strength /= 2;
    Grouping grouping(graph, least_strength);
    graph.border.share(grouping.memberships);
    made = coarsen(finest.comm(), graph, grouping, /*is_finest=*/false, options);
  }
#ifdef __GLIBC__
  // Otherwise the lists that made the levels stay resident, and add up to a sixth to the peak.
  if (finest.tile().cells() > (1 << 20)) malloc_trim(0);
#endif
}

std::vector<std::int64_t> Hierarchy::unknowns_by_level() const {
  std::vector<std::int64_t> counts;
  for (const Coarse& level : coarse_) counts.push_back(level.total_unknowns());
  return counts;
}

std::vector<TimedLevel*> Hierarchy::coarse_levels() {
  std::vector<TimedLevel*> levels;
  for (Coarse& level : coarse_) levels.push_back(&level);
  return levels;
}

Hierarchy::Coarse* Hierarchy::below(const TimedLevel& level) {
  return level.depth() < std::ssize(coarse_) ? &coarse_[level.depth()] : nullptr;
}

void Hierarchy::begin(const Chain& before, double* z, const Field& r) {
  const Chain chain = before + smoothing_from_zero(cells_, z, r);
  if (coarse_.empty()) return run_chain(finest_, Work::down, chain);
  cells_.restrict_residual(chain, coarse_.front(), z, r);
}

void Hierarchy::finish(double* z, const Field& r, double unit, const Chain& after) {
  Chain chain;
  if (Coarse* const next = below(finest_)) {
    solve(*next, unit);
    chain = cells_.prolongation_from(*next, z);
  }
  run_chain(finest_, Work::up, chain + smoothing(cells_, z, r) + after);
}

// Ranks without a tile go along for the reductions, until one rank is left to itself.
void Hierarchy::solve(Coarse& level, double unit) {
  level.gather_b();
  if (!has_one_tile(level) || !level.tile().empty()) {
    level.first.size() > 0 ? two_krylov_steps(level, unit) : cycle(level, unit, {});
  }
  level.scatter_u();
}

void Hierarchy::cycle(Coarse& level, double unit, const Chain& after) {
  Coarse* const next = below(level);
  if (next == nullptr) {
    return run_chain(level, Work::smooth, smoothing_from_zero(level) + smoothing(level) + after);
  }
  level.restrict_residual(smoothing_from_zero(level), *next);
  solve(*next, unit);
  level.correct_from(*next, Work::up, smoothing(level) + after);
}

// Notay's K-cycle: two steps of flexible CG, each with a cycle as its preconditioner.
void Hierarchy::two_krylov_steps(Coarse& level, double unit) {
  const mpi::Communicator& comm = has_one_tile(level) ? alone_ : level.comm();
  const Box& rows = level.rows();
  const Cells u = level.as_rows(level.u());
  const Cells b = level.as_rows(level.b());
  const Cells first = level.as_rows(level.first.data());
  const Cells first_inflow = level.as_rows(level.first_inflow.data());
  const Cells second_inflow = level.as_rows(level.r());

  cycle(level, unit, level.inflow_into(first_inflow.data));
  double first_curvature = 0.0;
  double first_step = 0.0;
  double largest_term = 0.0;
  level.timed(Work::vectors, [&] {
    const Sums<2> sums = dot_products<2>(comm, rows, unit, u, {b, first_inflow});
    largest_term = sums.largest_term;
    const auto [slope, gain] = sums.values;
    if (!(gain < 0)) return;
    first_curvature = -gain;
    first_step = slope / first_curvature;
    copy(u, first, rows);
    combine(rows, 1.0, b, first_step, first_inflow);
  });
  if (first_curvature == 0) return;

  cycle(level, unit, level.inflow_into(second_inflow.data));
  level.timed(Work::vectors, [&] {
    const auto [slope, cross_gain, gain] =
        dot_products<3>(comm, rows, unit, u, {b, first_inflow, second_inflow}, largest_term / 16)
            .values;
    const double overlap = -cross_gain;
    const double own = -gain;
    const double share = overlap / first_curvature;
    const double curvature = own - share * overlap;
    // If the two results are all but parallel, their difference is only rounding.
    const double second_step = curvature > 1e-8 * own && own > 0 ? slope / curvature : 0.0;
    combine(rows, second_step, u, first_step - second_step * share, first);
  });
}

void Hierarchy::sum_over_pockets(const Field& values, const Field& sums) {
  for (Coarse& level : coarse_) {
    level.depth() == 1 ? cells_.restrict_values(level, values)
                       : coarse_[level.depth() - 2].restrict_b(level);
    level.gather_b();
  }
  for (auto level = coarse_.rbegin(); level != coarse_.rend(); ++level) {
    level->keep_b_of_pockets();
    if (const Coarse* next = below(*level)) level->correct_from(*next, Work::vectors, {});
    level->scatter_u();
  }
  cells_.keep_values_of_holes(values, sums);
  if (const Coarse* next = below(finest_)) cells_.add_corrections(*next, sums);
}

}  // namespace halolab::aggregation
