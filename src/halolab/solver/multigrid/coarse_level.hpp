#pragma once

#include <array>

#include "halolab/solver/level.hpp"
#include "halolab/solver/multigrid/regrouping.hpp"
#include "halolab/solver/passes/transfer.hpp"

namespace halolab {

enum class Prolongation {
  linear,    // accurate enough for multigrid on its own
  constant,  // the transpose of restriction, which keeps a cycle symmetric, as CG needs
};

// Of the level below one with this geometry and distribution. Needs no MPI.
Distribution coarse_distribution(const Geometry& fine, const Distribution& spread);

// The level below `fine`, and the way between the two.
class CoarseLevel {
 public:
  // Collective. `k` is the coefficient, or a typical value of it.
  CoarseLevel(Level& fine, Prolongation prolongation, double k);

  Level& level() { return level_; }
  const Level& level() const { return level_; }
  System& system() { return system_; }
  Transfer transfer() const;

  // After the fine level has restricted: readies this level to solve from zero.
  void receive_residual();
  // Before the fine level prolongs.
  void return_correction();

 private:
  Decomposition spread() const;
  void collect(const Field& field);
  Field coarse_couplings(const VaryingStencils& fine, Offset step);

  Level& fine_;
  Level level_;
  Regrouping regrouping_;
  System system_;  // of the spread tile on a rank that gave its tile away
  std::array<Table, 4> weights_;
  Transfer transfer_;
};

}  // namespace halolab
