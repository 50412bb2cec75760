#pragma once

#include <deque>

#include "halolab/solver/kernels/cost.hpp"
#include "halolab/solver/methods/aggregation/cell_level.hpp"
#include "halolab/solver/methods/iteration.hpp"

namespace halolab::aggregation {

// Aggregation multigrid, for any operator that is not uniform. The levels go on until no unknown
// needs a parent, so none needs a direct solver.
class Hierarchy final : public MultigridCycle, public Connectivity {
 public:
  // Collective, like all of its functions.
  explicit Hierarchy(Level& finest);

  void begin(const Chain& before, Field& z, const Field& r) override;
  void finish(Field& z, const Field& r, double unit, const Chain& after) override;
  std::vector<TimedLevel*> coarse_levels() override;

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

// Both of these take every coarse cell to have one unknown, which is so unless k is rough.
Footprint footprint_of_levels(const SolverShape& shape);
void count_cycle(const Geometry& geometry, IterationWork& work);

}  // namespace halolab::aggregation
