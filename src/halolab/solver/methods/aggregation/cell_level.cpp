#include "halolab/solver/methods/aggregation/cell_level.hpp"

#include "halolab/solver/methods/aggregation/cycle_shape.hpp"
#include "halolab/solver/methods/aggregation/two_rings.hpp"

namespace halolab::aggregation {
namespace {

Box whole_blocks_of(const Box& tile, const Box& grid) {
  Box blocks = blocks_beginning_in(tile);
  if (tile.x.end < grid.x.end) blocks.x.end = tile.x.end / 2;
  if (tile.y.end < grid.y.end) blocks.y.end = tile.y.end / 2;
  return blocks;
}

// A first half-sweep from zero, which needs no neighbours.
template <class Grid>
void start_cells(Grid grid, const CellOrder& order, double omega, const Box& box, double* z,
                 Cells r) {
  for_each_site(
      "halolab::aggregation::start", order, box, Colour::red, KOKKOS_LAMBDA(const Site& at) {
        z[at.own] = relaxation_weight(grid(at), omega) * r(at.i, at.j);
      });
  for_each_site(
      "halolab::aggregation::start", order, box, Colour::black,
      KOKKOS_LAMBDA(const Site& at) { z[at.own] = 0.0; });
}

// It divides, to spare the memory of stored weights.
template <class Grid>
void relax_cells(Grid grid, const CellOrder& order, double omega, const Box& box, Colour colour,
                 double* z, Cells r) {
  for_each_site(
      "halolab::aggregation::relax", order, box, colour, KOKKOS_LAMBDA(const Site& at) {
        const auto a = grid(at);
        z[at.own] = relaxed(a, relaxation_weight(a, omega), cross_at(z, at), r(at.i, at.j));
      });
}

template <class Grid>
struct Residuals {
  Grid grid;
  CellOrder order;
  const double* z;
  Cells r;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int pair, int parity, int j) const {
    const Site at = order.site(pair, parity, j);
    return residual(grid(at), cross_at(z, at), r(at.i, j));
  }
};

template <class Grid>
void store_residuals(const Box& box, Colour colour, Residuals<Grid> residuals, SplitValues stored) {
  visit_pairs(box, colour, [=](int pair, int parity, int j) {
    stored(pair, parity, j) = residuals(pair, parity, j);
  });
}

// On a CPU the residuals are first taken a few at a time, in a loop that vectorises well.
template <class Grid>
void restrict_residuals(const Box& blocks, const Residuals<Grid>& residuals, int which,
                        const GraphLevel& below) {
  if (!on_host) return below.transfer().restrict_blocks(blocks, which, residuals, below.b());
  constexpr int at_a_time = 512;
  alignas(64) std::array<double, 4 * at_a_time> memory;
  for (int j = blocks.y.begin; j < blocks.y.end; ++j) {
    for (int i = blocks.x.begin; i < blocks.x.end; i += at_a_time) {
      const Box some = blocks.within({{i, i + at_a_time}, {j, j + 1}});
      const SplitValues stored{CellOrder(cells_of(some), 0), memory.data()};
      const Box cells = cells_of(some).within(residuals.order.tile());
      store_residuals(cells, Colour::red, residuals, stored);
      if (which != red_children) store_residuals(cells, Colour::black, residuals, stored);
      below.transfer().restrict_blocks(some, which, stored, below.b());
    }
  }
}

// For the last blocks of an odd grid, in a field that may have no halo.
struct ValuesWithin {
  Box tile;
  FieldValues values;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int pair, int parity, int j) const {
    return tile.contains(2 * pair + parity, j) ? values(pair, parity, j) : 0.0;
  }
};

template <class Stencils>
void keep_where_uncoupled(const Box& box, const Stencils& a, Cells values, Cells kept) {
  store_terms(
      box, KOKKOS_LAMBDA(int i, int j) { return a(i, j).diagonal() == 0 ? values(i, j) : 0.0; },
      kept);
}

}  // namespace

CellLevel::CellLevel(Level& level)
    : level_(level),
      order_(level.tile(), SplitStencils::rings),
      exchanger_(std::make_shared<ListExchanger>(level.comm(), level.tiles(),
                                                 lists_for_two_rings(level.tile()),
                                                 level.distribution().exchange)),
      border_(exchanger_, GhostRing(level.tiles(), 1), Numbering(order_)),
      transferred_(has_odd_period(level.tiles()) ? all_children : red_children),
      whole_blocks_(whole_blocks_of(level.tile(), level.geometry().box())) {
  if (!parts_blocks(level.tiles())) return;
  rims_ = make_scratch_field("rims", level.tile(), 1);
  with_corners_ = std::make_unique<FieldExchanger>(
      level.comm(), level.tiles(), 1, Ghosts::with_corners, level.distribution().exchange);
}

std::optional<Coarsened> CellLevel::coarsen(double least_strength) const {
  const Operator op = level_.op().with_colours_apart(level_.tile());
  const auto& [west, south] = op.split_couplings();
  const auto sinks = op.split().has_sinks() ? with_colours_apart(order_, op.couplings().sink)
                                            : DeviceArray<double>{};
  const HostGraph cells{.tiles = level_.tiles(),
                        .total_unknowns = level_.geometry().box().cells(),
                        .reach = 1,
                        .patches = {},
                        .numbering = Numbering(order_),
                        .border = border_,
                        .has_inner_sinks = op.split().has_sinks(),
                        .west = to_host(west),
                        .south = to_host(south),
                        .sink = to_host(sinks),
                        .domain = level_.geometry().domain()};
  for (const HostArray<double>& couplings : {cells.west, cells.south, cells.sink}) {
    if (with_corners_ && couplings.size() > 0) fill_two_rings(*exchanger_, order_, couplings);
  }
  Grouping grouping(cells, least_strength);
  with_corners_ ? fill_two_rings(*exchanger_, order_, grouping.memberships)
                : border_.share(grouping.memberships);
  return aggregation::coarsen(level_.comm(), cells, grouping, /*is_finest=*/true,
                              level_.distribution().exchange);
}

DeviceArray<double> CellLevel::new_vector() const {
  DeviceArray<double> vector = make_unset_array<double, Memory>("vector", order_.places());
  const SplitValues values{order_, vector.data()};
  for (const Box& part : frame(order_.tile().grown(1), order_.tile())) {
    for_each_cell_in_pairs(
        "halolab::aggregation::zero", part,
        KOKKOS_LAMBDA(int pair, int parity, int j) { values(pair, parity, j) = 0.0; });
  }
  return vector;
}

void CellLevel::exchange(double* z) const {
  level_.timed(Work::exchange, [&] { border_.fill_ghosts(z); });
}

Chain CellLevel::half_sweep_from_zero(double* z, const Field& r) const {
  const auto run = [this, z, &r,
                    relaxation = relaxation_of_cells(level_.tiles(), 0)](const Box& box) {
    relaxation.for_each_part(box, [&](const Box& part, double omega) {
      visit_grid([&](const auto& grid) { start_cells(grid, order_, omega, part, z, r.cells()); });
    });
  };
  return {{0, run}};
}

Chain CellLevel::half_sweep(int number, double* z, const Field& r) const {
  const auto run = [this, z, &r, colour = colour_of(number),
                    relaxation = relaxation_of_cells(level_.tiles(), number)](const Box& box) {
    relaxation.for_each_part(box, [&](const Box& part, double omega) {
      visit_grid(
          [&](const auto& grid) { relax_cells(grid, order_, omega, part, colour, z, r.cells()); });
    });
  };
  return {{1, run, [this, z] { exchange(z); }}};
}

Chain CellLevel::prolongation_from(const GraphLevel& below, double* z) const {
  return {
      {0, [this, &below, z](const Box& box) {
         below.transfer().prolong_to_cells(box, transferred_, below.u(), SplitValues{order_, z});
       }}};
}

template <class Values>
void CellLevel::restrict_parted_blocks(const GraphLevel& below, int which,
                                       const Values& values) const {
  if (!with_corners_) return;
  const Box& tile = level_.tile();
  const FieldValues rims{rims_.cells()};
  level_.compute(Work::down, [&] {
    for (const Box& part : frame(tile, tile.grown(-1))) copy_cells(part, values, rims);
  });
  level_.timed(Work::exchange, [&] { with_corners_->exchange(rims_); });
  level_.compute(Work::down, [&] {
    for (const Box& blocks : frame(blocks_beginning_in(tile), whole_blocks_))
      below.transfer().restrict_blocks(blocks, which, rims, below.b());
  });
}

// A block that begins in a box ends a cell beyond it.
void CellLevel::restrict_residual(const Chain& before, const GraphLevel& below, double* z,
                                  const Field& r) const {
  visit_grid([&]<class Grid>(const Grid& grid) {
    const Residuals<Grid> residuals{grid, order_, z, r.cells()};
    const auto run = [&](const Box& box) {
      restrict_residuals(blocks_beginning_in(box).within(whole_blocks_), residuals, transferred_,
                         below);
    };
    run_chain(level_, Work::down, before + Chain{{2, run, [&] { exchange(z); }}});
    restrict_parted_blocks(below, transferred_, residuals);
  });
}

void CellLevel::restrict_values(const GraphLevel& below, const Field& values) const {
  const Box& tile = level_.tile();
  const FieldValues cells{values.cells()};
  const auto run = [&](const Box& box) {
    const Box blocks = blocks_beginning_in(box).within(whole_blocks_);
    const Box of_four = blocks.within({{0, tile.x.end / 2}, {0, tile.y.end / 2}});
    below.transfer().restrict_blocks(of_four, all_children, cells, below.b());
    for (const Box& rest : frame(blocks, of_four))
      below.transfer().restrict_blocks(rest, all_children, ValuesWithin{tile, cells}, below.b());
  };
  run_chain(level_, Work::vectors, {{0, run}});
  restrict_parted_blocks(below, all_children, cells);
}

void CellLevel::keep_values_of_holes(const Field& values, const Field& kept) const {
  level_.op().visit(
      [&](const auto& a) { keep_where_uncoupled(level_.tile(), a, values.cells(), kept.cells()); });
}

void CellLevel::add_corrections(const GraphLevel& below, const Field& values) const {
  const auto run = [&](const Box& box) {
    below.transfer().prolong_to_cells(box, all_children, below.u(), FieldValues{values.cells()});
  };
  run_chain(level_, Work::vectors, {{0, run}});
}

}  // namespace halolab::aggregation
