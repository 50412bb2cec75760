#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/kernels/chain.hpp"
#include "halolab/solver/level/level.hpp"
#include "halolab/solver/level/residual.hpp"
#include "halolab/solver/model/options.hpp"
#include "halolab/solver/model/state.hpp"
#include "halolab/solver/null_space/pockets.hpp"

namespace halolab {

// How a method behaves when all is well. None of it may depend on the decomposition.
struct IterationLimits {
  std::int64_t max_iterations;
  int pause_every;        // iterations between chances to interrupt
  double must_fall_to;    // a check above this fraction of the best so far has stalled
  std::int64_t patience;  // iterations without a new best before giving up
  std::int64_t lower_omega_after = patience;  // and before suspecting its own rounding errors
  std::int64_t roundoff_after = 0;            // and before believing that it has reached round-off
  // The errors may fall so many times faster than the residual, and are bounded that much earlier.
  double errors_outpace_by = 4;
};

// Enough iterations to shrink an error by e^folds, if each removes the fraction `rate`.
inline std::int64_t iterations_for(double folds, double rate) {
  return static_cast<std::int64_t>(std::min(folds / rate, 1e15)) + 100;
}

// A method, working on the finest level's system.
class Iteration {
 public:
  Iteration(Level& level, System& system) : level_(level), system_(system) {}
  Iteration(const Iteration&) = delete;
  Iteration& operator=(const Iteration&) = delete;
  virtual ~Iteration() = default;

  virtual IterationLimits limits() const = 0;
  // Forgets the last solve.
  virtual void reset() = 0;
  // The result must not depend on how the iterations are divided among calls.
  virtual void advance(std::int64_t done, int count) = 0;
  // This rank's largest true residual.
  virtual mpi::Located measure() {
    return unreported_ ? *std::exchange(unreported_, std::nullopt)
                       : largest_residual(level_, system_);
  }
  // The same of a residual that the method updates by recurrence, if that is cheaper. It differs
  // from the true one by rounding.
  virtual std::optional<mpi::Located> measure_by_recurrence() { return std::nullopt; }
  // It saves the next measure() its pass over the grid.
  void know_residual(const mpi::Located& largest) { unreported_ = largest; }

  // The most that a residual of at most 1 can move u, if the method knows a bound.
  virtual double response_to_largest() const { return INFINITY; }
  // The largest change in u that the true residual, whose largest value this is, asks of a
  // preconditioner that sees every error. Not every method has one. It changes no bit of the solve.
  virtual bool can_estimate_error() const { return false; }
  virtual double largest_correction(double /*residual*/) { return INFINITY; }

  // The next check may well be the last, so work that is done ahead may be wasted.
  virtual void expect_end() {}
  // A check found this residual, which is little or no better than before.
  virtual void on_stall(double /*residual*/) {}
  // The residual has long been stuck just above round-off.
  virtual void lower_omega() {}
  // u and b have changed, but their residual only by rounding.
  virtual void on_refinement() { reset(); }

  // What the method needs besides u.
  virtual void save(SolverState& /*state*/) const {}
  virtual void restore(const SolverState& /*state*/) {}

  virtual std::vector<TimedLevel*> coarse_levels() { return {}; }

 protected:
  Level& level_;
  System& system_;
  std::optional<mpi::Located> unreported_;  // the residual, if the last iteration measured it
};

namespace aggregation {
class Hierarchy;
}

struct MethodContext {
  Level& level;
  System& system;
  const SolverOptions& options;
  Material material;
  double spectral_gap;
  Pockets& pockets;
  aggregation::Hierarchy* aggregation;  // if the method or the pockets need it
  const SeparableOperator* separable;   // if the method needs it
};

// For a MethodSpec.
template <class AnyIteration, auto... arguments>
std::unique_ptr<Iteration> make_iteration(const MethodContext& context) {
  return std::make_unique<AnyIteration>(context, arguments...);
}

}  // namespace halolab
