#pragma once

#include <algorithm>
#include <cmath>

#include "halolab/solver/kernels/pass.hpp"
#include "halolab/solver/level/footprint.hpp"
#include "halolab/solver/level/iteration_work.hpp"

// The work and the memory of the kernels, from which each method adds up its own.
namespace halolab {

// Counts work on one level.
class WorkCounter {
 public:
  WorkCounter(const Geometry& geometry, LevelWork& work) : geometry_(geometry), work_(work) {}

  void jacobi(int sweeps, double times) { add(sweeps, work_.distribution.halo, sweeps, 0, times); }
  void residual(double times) { add(1, 1, 1.5, 0, times); }

  // Rows are split by colour on their way into a pass and joined on their way out, which costs as
  // much as several sweeps.
  void red_black(const Stages& stages, bool from_zero, double times = 1.0) {
    const int halo = has_unfused_seam(geometry_) ? 1 : work_.distribution.halo;
    const int rings = stages.half_sweeps + (stages.needs_residual() ? 1 : 0);
    const int transfers = (stages.prolong ? 1 : 0) + (stages.needs_residual() ? 1 : 0);
    add(rings, half_sweeps_within(halo, geometry_), 0.5 * stages.half_sweeps + 1.5 * transfers, 2.5,
        times);
    if (stages.prolong && halo == 1) add_passes(1, 2.5, times);
    if (geometry_.has_seam() && halo == 1) work_.exchanges += times * stages.half_sweeps;
    if (from_zero) add_hideable_exchanges(-times);
  }

  // Separate loops, around one exchange that `overlap` can hide.
  void loops(double passes, double updates) {
    add_hideable_exchanges(1);
    chains(0, passes, updates);
  }

  // Loops that share their trips through memory, and whose exchanges nothing hides.
  void chains(double exchanges, double passes, double updates) {
    work_.exchanges += exchanges;
    work_.passes += passes;
    work_.updates += updates;
  }

 private:
  void add(int rings, int halo, double updates, double updates_a_pass, double times) {
    const double passes = std::ceil(static_cast<double>(rings) / halo);
    add_passes(passes, updates_a_pass, times);
    add_hideable_exchanges(times * passes);
    work_.updates += times * updates;
    work_.extra_rings = std::max(work_.extra_rings, (rings / passes - 1) / 2);
  }
  void add_hideable_exchanges(double count) {
    work_.exchanges += count;
    work_.hideable += count;
  }
  void add_passes(double passes, double updates_a_pass, double times) {
    work_.passes += times * passes;
    work_.updates += times * passes * updates_a_pass;
  }

  const Geometry& geometry_;
  LevelWork& work_;
};

// At each end of an odd period, a red-black pass keeps `fields` blocks of this width, between two
// margins as wide. In a narrow tile, the blocks at the two ends are one.
inline Footprint seams_footprint(const SolverShape& shape, int width, int fields) {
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

// The rows that a pass of so many half-sweeps keeps, if it works in place. They outlive the solver,
// and count in a grid of few, long rows. u, b and any couplings each have three more rows than
// there are half-sweeps, and the residual has three.
inline Footprint wavefront_footprint(const SolverShape& shape, int half_sweeps,
                                     double times = 1.0) {
  if (!shape.can_work_in_place()) return {};
  const int fields = shape.kind == OperatorKind::uniform ? 2 : 5;
  const double rows = fields * (std::min(shape.halo, half_sweeps) + 3) + 3;
  const int bands = std::min(shape.threads, shape.tile().y.size());
  return Footprint::of_scratch(bands * times * rows * shape.tile().x.size());
}

}  // namespace halolab
