#pragma once

#include "halolab/solver/methods/geometric/hierarchy.hpp"
#include "halolab/solver/methods/multigrid_cycle.hpp"

namespace halolab {

// Geometric multigrid as a preconditioner. Its passes have wide halos, and share no trip.
class VCycle final : public MultigridCycle {
 public:
  // Collective. It borrows the system's spare.
  VCycle(Level& level, System& system) : level_(level), system_(system), hierarchy_(level) {}

  void begin(const Chain& before, Field&, const Field&) override {
    run_chain(level_, Work::vectors, before);
  }

  void finish(Field& z, const Field& r, double, const Chain& after) override {
    System correction{
        .u = z, .spare = system_.spare, .b = r, .u_is_zero = true, .b_lacks_halo = true};
    hierarchy_.v_cycle(correction);
    system_.spare = correction.spare;
    z = correction.u;
    run_chain(level_, Work::vectors, after);
  }

  std::vector<TimedLevel*> coarse_levels() override { return hierarchy_.coarse_levels(); }

 private:
  Level& level_;
  System& system_;
  GeometricHierarchy hierarchy_;
};

}  // namespace halolab
