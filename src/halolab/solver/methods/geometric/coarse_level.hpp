#pragma once

#include <array>

#include "halolab/solver/kernels/transfer.hpp"
#include "halolab/solver/level/level.hpp"
#include "halolab/solver/methods/geometric/agglomeration.hpp"

namespace halolab {

// Of the level below one with this geometry and distribution. Needs no MPI.
Distribution coarse_distribution(const Geometry& fine, const Distribution& spread);

// The level below `fine`, and the way between the two.
class CoarseLevel {
 public:
  // Collective. The operator of `fine` must be uniform.
  CoarseLevel(Level& fine, const Medium& medium);

  Level& level() { return level_; }
  System& system() { return system_; }
  Transfer transfer() const;

  // After the fine level has restricted: readies this level to solve from zero.
  void receive_residual();
  // Before the fine level prolongs.
  void return_correction();

 private:
  Level level_;
  Agglomeration agglomeration_;
  System system_;  // of the spread tile on a rank that gave its tile away
  std::array<Table, 4> weights_;
  Transfer transfer_;
};

}  // namespace halolab
