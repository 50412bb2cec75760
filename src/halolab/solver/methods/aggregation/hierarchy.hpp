#pragma once

#include <deque>

#include "halolab/solver/kernels/cost.hpp"
#include "halolab/solver/methods/aggregation/cell_level.hpp"
#include "halolab/solver/null_space/pockets.hpp"

namespace halolab::aggregation {

// Aggregation multigrid, for any operator that is not uniform. The levels go on until no unknown
// needs a parent, so none needs a direct solver.
class Hierarchy final : public Connectivity {
 public:
  // Collective, like all of its functions. The tiles must have passed require_room_for().
  explicit Hierarchy(Level& finest);

  const CellLevel& cells() const { return cells_; }
  std::vector<TimedLevel*> coarse_levels();
  std::vector<std::int64_t> unknowns_by_level() const;  // of the coarse ones, over all ranks

  // A cycle approximates the z of A z = r, from zero. It comes in two halves, each of which shares
  // its trip through the finest level with the caller's loops. Those `before` may still read the
  // old z, and write r. `unit` brings r to a size whose squares cannot overflow.
  void begin(const Chain& before, double* z, const Field& r);
  void finish(double* z, const Field& r, double unit, const Chain& after);

  // No aggregate crosses a closed face, so the levels tell which cells are connected. This spoils a
  // cycle that has begun.
  void sum_over_pockets(const Field& values, const Field& sums) override;

 private:
  struct Coarse : GraphLevel {
    using GraphLevel::GraphLevel;

    // Only where two cycles are combined: the first one's result, and -A times that.
    DeviceArray<double> first;
    DeviceArray<double> first_inflow;
  };

  Coarse* below(const TimedLevel& level);
  void solve(Coarse& level, double unit);
  void cycle(Coarse& level, double unit, const Chain& after);
  void two_krylov_steps(Coarse& level, double unit);

  Level& finest_;
  CellLevel cells_;
  mpi::Communicator alone_;    // for the sums of a level that has one tile
  std::deque<Coarse> coarse_;  // which never moves them
};

// Refuses tiles whose unknowns could not be numbered.
void require_room_for(const Decomposition& tiles);

// Both of these go by a sample of the couplings.
Footprint footprint_of_levels(const SolverShape& shape);
void count_cycle(const Geometry& geometry, IterationWork& work);

}  // namespace halolab::aggregation
