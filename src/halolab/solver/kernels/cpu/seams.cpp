// Beyond the seam of an odd period, ghost cells have the other colour than their index suggests,
// and other parents. A wavefront knows nothing of that, so it keeps away from the seam, and plain
// loops take the thin blocks along it, on copies.
#include <vector>

#include "halolab/field/largest.hpp"
#include "halolab/solver/kernels/reference.hpp"
#include "halolab/solver/level/residual.hpp"

namespace halolab {
namespace {

// One of the periodic copies of the grid, whose indices are the grid's own plus `shift`.
struct Image {
  Box cells;
  Offset shift;
  Transfer transfer;  // by the grid's own indices
};

Box moved(const Box& box, Offset by) {
  return {{box.x.begin + by.x, box.x.end + by.x}, {box.y.begin + by.y, box.y.end + by.y}};
}

// Returns the shift of the coarse cells.
int move_weights(AxisTransfer& axis, int periods) {
  const int shift = periods * axis.parents({0, axis.fine_cells}).size();
  axis.first_weight.first -= shift;
  axis.second_weight.first -= shift;
  return shift;
}

std::vector<Image> images_in(const Box& box, const Box& grid, const Transfer& transfer) {
  std::vector<Image> images;
  for (const int up : {-1, 0, 1}) {
    for (const int right : {-1, 0, 1}) {
      const Offset shift{right * grid.x.end, up * grid.y.end};
      Image image{box.within(moved(grid, shift)), shift, transfer};
      if (image.cells.empty()) continue;
      Transfer& own = image.transfer;
      own.correction.origin +=
          move_weights(own.x, right) + move_weights(own.y, up) * own.correction.pitch;
      images.push_back(image);
    }
  }
  return images;
}

// A change crosses the ends of an odd period within one half-sweep, and so gains a cell.
Range with_seam_ring(const Range& needed, const LevelAxis& axis) {
  if (!axis.has_odd_period()) return needed;
  return {needed.begin - (needed.begin < 0 ? 1 : 0),
          needed.end + (needed.end > axis.cells ? 1 : 0)};
}

Box cells_needed(const Geometry& geometry, const RedBlackPass& pass, const Box& block) {
  const Box needed = pass.needed_after(0, block);
  if (pass.stages.half_sweeps == 0 || pass.stages.leaves_seams) return needed;
  return {with_seam_ring(needed.x, geometry.x), with_seam_ring(needed.y, geometry.y)};
}

class SeamBlock {
 public:
  // Runs all stages, and leaves the pass's u as it is.
  SeamBlock(const Operator& op, const Geometry& geometry, const RedBlackPass& pass,
            const Box& block)
      : pass_(pass),
        block_(block),
        u_(make_field("seam", cells_needed(geometry, pass, block), 0)),
        r_(make_scratch_field("seam",
                              pass.stages.needs_residual() ? pass.residual_box(block) : Box{}, 0)),
        images_(images_in(u_.tile().within(pass.domain), geometry.box(), pass.transfer)) {
    enter();
    for (int sweep = 0; sweep < pass.stages.half_sweeps; ++sweep) {
      relax(op, sweep, Phase::body);
      if (!pass.stages.leaves_seams) relax(op, sweep, Phase::seams);
    }
    if (!pass.stages.needs_residual()) return;
    op.visit_in_rows([&]<class Stencils>(const Stencils& a) {
      store_terms(r_.tile(), ResidualAt<Stencils>{a, u_.cells(), pass.b}, r_.cells());
    });
  }

  mpi::Located finish() const {
    copy(u_.cells(), pass_.in_place ? pass_.u : pass_.spare, block_);
    if (pass_.stages.restrict) reference::sum_into_parents(pass_.transfer, block_, r_.cells());
    if (!pass_.stages.measure) return {};
    return locate_largest("halolab::seam::measure", block_, pass_.nx, r_.cells());
  }

  // Public, because nvcc allows no kernel in a private function.
  void enter() const {
    const Cells u = u_.cells();
    for (const Image& image : images_) {
      if (!pass_.u_is_zero) copy(pass_.u, u, image.cells);
      if (!pass_.stages.prolong) continue;
      for_each_cell(
          "halolab::seam::prolong", image.cells, KOKKOS_LAMBDA(int i, int j) {
            u(i, j) += image.transfer.prolonged(i - image.shift.x, j - image.shift.y);
          });
    }
  }

 private:
  void relax(const Operator& op, int sweep, Phase phase) const {
    const Box valid = u_.tile().grown(-1 - sweep);
    for (const auto& [cells, shift, transfer] : images_) {
      const int colour = (pass_.stages.colour_of(sweep) + shift.x + shift.y) & 1;
      reference::half_sweep(op, pass_.stages.relaxation_of(sweep, moved(pass_.body, shift), phase),
                            static_cast<Colour>(colour), cells.within(valid), u_.cells(), pass_.b);
    }
  }

  const RedBlackPass& pass_;
  Box block_;
  Field u_;
  Field r_;
  std::vector<Image> images_;
};

}  // namespace

mpi::Located red_black_across_seams(const Operator& op, const Geometry& geometry,
                                    const RedBlackPass& pass, const Box& part) {
  const auto clear_of_seam = [&](const LevelAxis& axis) {
    return axis.has_odd_period() ? Range{0, axis.cells}.grown(-pass.stages.half_sweeps - 2)
                                 : unbounded;
  };
  const Box inner = part.within({clear_of_seam(geometry.x), clear_of_seam(geometry.y)});
  std::vector<SeamBlock> blocks;
  for (const Box& block : frame(part, inner)) {
    if (!block.empty()) blocks.emplace_back(op, geometry, pass, block);
  }
  mpi::Located peak = inner.empty() ? mpi::Located{} : red_black_wavefront(op, pass, inner);
  for (const SeamBlock& block : blocks) peak.join(block.finish());
  return peak;
}

}  // namespace halolab
