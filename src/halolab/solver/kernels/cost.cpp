#include "halolab/solver/kernels/cost.hpp"

namespace halolab {

// In a narrow tile, the blocks at the two ends are one.
Footprint seams_footprint(const SolverShape& shape, int width, int fields) {
  const Box tile = shape.tile();
  const auto lines = [&](const Partition& cut, const Range& own) {
    if (!cut.periodic() || cut.cells() % 2 == 0 || !can_fuse_seam(cut.cells())) return 0.0;
    const int blocks = cut.tiles() == 1 && own.size() > 2 * (width + 1) ? 2 : 1;
    const int covered = cut.tiles() == 1 && blocks == 1 ? own.size() : blocks * width;
    return 2.0 * width * blocks + fields * covered;
  };
  return Footprint::of_scratch(lines(shape.decomposition.x, tile.x) * tile.y.size() +
                               lines(shape.decomposition.y, tile.y) * tile.x.size());
}

// u, b and any couplings each have three more rows than there are half-sweeps, and the residual
// three.
Footprint wavefront_footprint(const SolverShape& shape, int half_sweeps, double times) {
  if (!shape.can_work_in_place()) return {};
  const int fields = shape.kind == OperatorKind::uniform ? 2 : 5;
  const double rows = fields * (std::min(shape.halo, half_sweeps) + 3) + 3;
  const int bands = std::min(shape.threads, shape.tile().y.size());
  return Footprint::of_scratch(bands * times * rows * shape.tile().x.size());
}

}  // namespace halolab
