#pragma once

#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/level/iteration_work.hpp"
#include "halolab/solver/methods/krylov/krylov_iteration.hpp"

namespace halolab {

// Flexible conjugate gradients, which allow a preconditioner that is neither symmetric nor linear.
// All three dot products are of its result z, so they share one reduction. A p is never stored,
// since arithmetic is cheaper than memory.
class FlexibleCg : public KrylovIteration {
 public:
  struct Step {
    double alpha;  // along the direction
    double beta;   // of the last direction in this one
  };

  FlexibleCg(const MethodContext& context, bool conjugate)
      : KrylovIteration(context), conjugate_(conjugate) {}

  IterationLimits limits() const override;
  void reset() override;
  void advance(std::int64_t done, int count) override;
  void on_refinement() override;
  void save(SolverState& state) const override;
  void restore(const SolverState& state) override;

  // A cell's terms of z . r, z . A z and p . A z.
  template <class AnyStencil>
  KOKKOS_FORCEINLINE_FUNCTION static Kokkos::Array<double, 3> products(const AnyStencil& a,
                                                                       const Cross& z, double r,
                                                                       double p, double unit) {
    const double a_z = -unit * residual(a, z, 0.0);
    const double own = unit * z.centre;
    return {own * (unit * r), own * a_z, (unit * p) * a_z};
  }

  // The dot products share a reduction. A singular residual also loses its mean.
  static int reductions(const Geometry& geometry) { return geometry.singular() ? 2 : 1; }

 protected:
  bool under_way() const override { return curvature_ > 0; }

  // Makes z from r, and finishes the sums of those products.
  virtual Sums<3> precondition(Summation<3>& summation) = 0;
  // p = z + beta p, u += alpha p, and r -= alpha A p.
  virtual void take(const Step& step) = 0;

 private:
  void iterate();

  bool conjugate_;
  double curvature_ = 0.0;     // p . A p, or zero before the first step
  double largest_term_ = 0.0;  // of the last dot products
};

}  // namespace halolab
