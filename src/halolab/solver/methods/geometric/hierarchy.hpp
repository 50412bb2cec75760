#pragma once

#include <deque>
#include <vector>

#include "halolab/solver/methods/geometric/coarse_level.hpp"
#include "halolab/solver/methods/geometric/visits.hpp"

namespace halolab {

// Geometric multigrid, for a uniform operator: the levels below the finest, and the cycles. Each
// visit to a level is one call of the pipeline, and so one pass over its memory if the halo is wide
// enough.
class GeometricHierarchy {
 public:
  // Collective.
  explicit GeometricHierarchy(Level& finest);

  void v_cycle(System& system) { v_cycle(0, system); }

  // Multigrid proper fuses the way up in one cycle with the way down in the next, so its cycles
  // begin and end with the residual restricted. Both return this rank's largest residual.
  mpi::Located restrict_residual(System& system);
  mpi::Located cycle(System& system, bool full);

  std::vector<TimedLevel*> coarse_levels();

 private:
  Level& level(int depth) { return depth == 0 ? finest_ : coarse_[depth - 1].level(); }
  bool is_coarsest(int depth) const { return depth == std::ssize(coarse_); }
  mpi::Located run(int depth, System& system, const Stages& stages);
  mpi::Located visit(int depth, System& system, Visit kind);
  void solve_coarsest(int depth, System& system);
  void correct_from_below(int depth, bool full);
  void v_cycle(int depth, System& system);
  void full_cycle(int depth, System& system);

  Level& finest_;
  std::deque<CoarseLevel> coarse_;  // which never moves them: each refers to the one before
};

}  // namespace halolab
