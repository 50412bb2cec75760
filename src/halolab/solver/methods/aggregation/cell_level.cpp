#include "halolab/solver/methods/aggregation/cell_level.hpp"

#include "halolab/solver/kernels/reference.hpp"
#include "halolab/solver/level/residual.hpp"
#include "halolab/solver/methods/aggregation/cycle_shape.hpp"

namespace halolab::aggregation {
namespace {

BasicCells<const int> parents_in(const Box& tile, const GraphLevel& below) {
  return BasicCells<const int>::over(below.parents_of_children(), covered_by_parents(tile));
}

bool parts_blocks(const Decomposition& tiles) {
  return tiles.x != tiles.x.with_whole_pairs() || tiles.y != tiles.y.with_whole_pairs();
}

Box whole_blocks_of(const Box& tile, const Box& grid) {
  Box blocks = blocks_beginning_in(tile);
  if (tile.x.end < grid.x.end) blocks.x.end = tile.x.end / 2;
  if (tile.y.end < grid.y.end) blocks.y.end = tile.y.end / 2;
  return blocks;
}

// A first half-sweep from zero, which needs no neighbours.
void start_cells(VaryingStencils a, double omega, const Box& box, Cells z, Cells r) {
  store_terms(
      box, KOKKOS_LAMBDA(int, int) { return 0.0; }, z);
  for_each_cell(
      "halolab::aggregation::start", box, Colour::red,
      KOKKOS_LAMBDA(int i, int j) { z(i, j) = relaxation_weight(a(i, j), omega) * r(i, j); });
}

// Cells beyond the grid have no parent.
template <class Term>
void add_cells_to_parents(const Box& blocks, BasicCells<const int> parents, double* coarse_b,
                          Term term) {
  for_each_cell(
      "halolab::aggregation::restrict", blocks, KOKKOS_LAMBDA(int block_i, int block_j) {
        const int i = 2 * block_i;
        const int j = 2 * block_j;
        const int first = parents(i, j);
        const int others = (first ^ parents(i + 1, j)) | (first ^ parents(i, j + 1)) |
                           (first ^ parents(i + 1, j + 1));
        if (others == 0 && first != nowhere) {
          coarse_b[first] += (term(i, j) + term(i + 1, j)) + (term(i, j + 1) + term(i + 1, j + 1));
          return;
        }
        for (int child = 0; child < 4; ++child) {
          const int parent = parents(i + child % 2, j + child / 2);
          if (parent != nowhere) coarse_b[parent] += term(i + child % 2, j + child / 2);
        }
      });
}

// On a CPU the residuals are first taken a few at a time, in a loop that vectorises.
void restrict_residuals(const Box& blocks, const Box& tile, BasicCells<const int> parents,
                        double* coarse_b, const ResidualAt<VaryingStencils>& term) {
  if constexpr (!on_host) return add_cells_to_parents(blocks, parents, coarse_b, term);
  constexpr int at_a_time = 256;
  alignas(64) std::array<double, 4 * at_a_time> memory;
  for (int j = blocks.y.begin; j < blocks.y.end; ++j) {
    for (int i = blocks.x.begin; i < blocks.x.end; i += at_a_time) {
      const Box some = blocks.within({{i, i + at_a_time}, {j, j + 1}});
      const Cells residuals = Cells::over(memory.data(), cells_of(some));
      store_terms(cells_of(some).within(tile), term, residuals);
      add_cells_to_parents(some, parents, coarse_b, residuals);
    }
  }
}

void add_parents_to_cells(const Box& box, BasicCells<const int> parents, const double* correction,
                          Cells z) {
  const auto add = KOKKOS_LAMBDA(int i, int j) { z(i, j) += correction[parents(i, j)]; };
  // A CPU's vector gathers are slower than plain loads.
  on_host ? visit_cells(box, add) : for_each_cell("halolab::aggregation::prolong", box, add);
}

}  // namespace

CellLevel::CellLevel(Level& level)
    : level_(level),
      a_(level.op().couplings().stencils()),
      relaxation_(relaxation_of_cells(level.tiles())),
      whole_blocks_(whole_blocks_of(level.tile(), level.geometry().box())) {
  if (!parts_blocks(level.tiles())) return;
  rims_ = make_scratch_field("rims", level.tile(), 1);
  with_corners_ = std::make_unique<FieldExchanger>(
      level.comm(), level.tiles(), 1, Ghosts::with_corners, level.distribution().exchange);
}

Loop CellLevel::half_sweep(Colour colour, const Field& z, const Field& r) const {
  const auto run = [this, colour, &z, &r](const Box& box) {
    reference::half_sweep(level_.op(), relaxation_, colour, box, z.cells(), r.cells());
  };
  return {1, run, [this, &z] { level_.exchange(z); }};
}

Loop CellLevel::half_sweep_from_zero(const Field& z, const Field& r) const {
  const auto run = [this, &z, &r](const Box& box) {
    relaxation_.for_each_part(box, [&](const Box& part, double omega) {
      start_cells(a_, omega, part, z.cells(), r.cells());
    });
  };
  return {0, run};
}

Loop CellLevel::prolongation_from(const GraphLevel& below, const Field& z) const {
  return {0, [this, &below, &z](const Box& box) {
            add_parents_to_cells(box, parents_in(level_.tile(), below), below.u(), z.cells());
          }};
}

// A block that begins in a box ends a cell beyond it.
Loop CellLevel::restriction_to(const GraphLevel& below, const Field& z, const Field& r) const {
  const auto run = [this, &below, &z, &r](const Box& box) {
    restrict_residuals(blocks_beginning_in(box).within(whole_blocks_), level_.tile(),
                       parents_in(level_.tile(), below), below.b(),
                       ResidualAt<VaryingStencils>{a_, z.cells(), r.cells()});
  };
  return {2, run, [this, &z] { level_.exchange(z); }};
}

template <class Term>
void CellLevel::restrict_from_rims(const GraphLevel& below, const Term& term) const {
  if (!with_corners_) return;
  const Box& tile = level_.tile();
  level_.compute(Work::down, [&] {
    for (const Box& part : frame(tile, tile.grown(-1))) store_terms(part, term, rims_.cells());
  });
  level_.timed(Work::exchange, [&] { with_corners_->exchange(rims_); });
  level_.compute(Work::down, [&] {
    for (const Box& blocks : frame(blocks_beginning_in(tile), whole_blocks_)) {
      add_cells_to_parents(blocks, parents_in(tile, below), below.b(), rims_.cells());
    }
  });
}

void CellLevel::restrict_parted_blocks(const GraphLevel& below, const Field& z,
                                       const Field& r) const {
  restrict_from_rims(below, ResidualAt<VaryingStencils>{a_, z.cells(), r.cells()});
}

void CellLevel::restrict_values(const GraphLevel& below, const Field& values) const {
  add_cells_to_parents(whole_blocks_, parents_in(level_.tile(), below), below.b(), values.cells());
  restrict_from_rims(below, values.cells());
}

void CellLevel::keep_values_of_holes(const Field& values, const Field& kept) const {
  const VaryingStencils a = a_;
  const Cells in = values.cells();
  store_terms(
      level_.tile(),
      KOKKOS_LAMBDA(int i, int j) { return a(i, j).diagonal() == 0 ? in(i, j) : 0.0; },
      kept.cells());
}

}  // namespace halolab::aggregation
