#pragma once

#include <deque>

#include "halolab/solver/kernels/cost.hpp"
#include "halolab/solver/methods/geometric/coarse_level.hpp"
#include "halolab/solver/methods/geometric/visits.hpp"
#include "halolab/solver/methods/iteration.hpp"

namespace halolab {

// Geometric multigrid, for a uniform operator: the levels below the finest, and the cycles. Each
// visit to a level is one call of the pipeline, and so one pass over its memory if the halo is wide
// enough.
class GeometricHierarchy {
 public:
  // Collective.
  GeometricHierarchy(Level& finest, System& system);

  // A V-cycle on A z = r, from zero. It borrows the system's spare, so z may move to other memory.
  void precondition(Field& z, const Field& r);
  std::vector<TimedLevel*> coarse_levels();

  // Multigrid proper fuses the way up in one cycle with the way down in the next, so its cycles
  // begin and end with the residual restricted. Both return this rank's largest residual.
  mpi::Located restrict_residual();
  mpi::Located cycle(bool full);

 private:
  Level& level(int depth) { return depth == 0 ? finest_ : coarse_[depth - 1].level(); }
  bool is_coarsest(int depth) const { return depth == std::ssize(coarse_); }
  mpi::Located visit(int depth, System& system, Visit kind);
  void solve_coarsest(int depth, System& system);
  void correct_from_below(int depth, bool full);
  void v_cycle(int depth, System& system);
  void full_cycle(int depth, System& system);

  Level& finest_;
  System& finest_system_;
  std::deque<CoarseLevel> coarse_;  // which never moves them
};

// A visit to the finest level has a ring for each half-sweep, one for the residual and one for
// restriction.
inline constexpr int rings_of_finest_visit = 10;

// Of the coarse levels and the seams. Coarse tiles are taken to stay with their ranks, since they
// merge only once they are narrow.
Footprint geometric_footprint(const SolverShape& shape);

// A preconditioner visits the finest level on its way down and again on its way up.
void count_geometric_cycle(Geometry geometry, bool as_preconditioner, IterationWork& work);

}  // namespace halolab
