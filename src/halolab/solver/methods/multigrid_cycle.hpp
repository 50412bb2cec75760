#pragma once

#include <vector>

#include "halolab/solver/kernels/chain.hpp"

namespace halolab {

// A multigrid cycle as a preconditioner: it approximates the z of A z = r, from zero. It comes in
// two halves, each of which can share its trip through the finest level with the caller's loops.
class MultigridCycle {
 public:
  MultigridCycle() = default;
  MultigridCycle(const MultigridCycle&) = delete;
  MultigridCycle& operator=(const MultigridCycle&) = delete;
  virtual ~MultigridCycle() = default;

  // The loops `before` may still read the old z, and write r.
  virtual void begin(const Chain& before, Field& z, const Field& r) = 0;
  // z may move to other memory. `unit` brings r to a size whose squares cannot overflow.
  virtual void finish(Field& z, const Field& r, double unit, const Chain& after) = 0;

  virtual std::vector<TimedLevel*> coarse_levels() = 0;
};

}  // namespace halolab
