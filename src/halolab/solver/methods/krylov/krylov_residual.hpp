#pragma once

#include <algorithm>
#include <cfloat>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/methods/iteration.hpp"

namespace halolab {

// The residual that CG updates by recurrence, and that drifts from the true one by rounding.
class KrylovResidual {
 public:
  explicit KrylovResidual(const MethodContext& context)
      : level_(context.level),
        system_(context.system),
        pockets_(context.pockets),
        r_(level_.new_field("r")) {}

  const Field& field() const { return r_; }
  // Scales the factors of dot products, which could overflow or underflow.
  double unit() const { return unit_; }

  void start() {
    replace_with_true();
    largest_ = max_magnitude(level_.comm(), r_);
    unit_ = 1 / std::max(largest_, DBL_MIN);
  }
  void replace_with_true() { store_residual(level_, system_, r_); }

  // No step can remove a mean that rounding leaves in a singular part, and trying would wreck u.
  bool needs_centring() const { return pockets_.have_null_space(); }
  void centre() {
    if (!needs_centring()) return;
    level_.timed(Work::vectors, [&] { largest_ = pockets_.balance(r_, largest_); });
  }

  // Near round-off it goes on falling while the true one does not.
  bool has_left_behind(double true_residual) const {
    return max_magnitude(level_.comm(), r_) < true_residual / 2;
  }

  void save(SolverState& state) const {
    state.numbers.insert({{"unit", unit_}, {"largest_r", largest_}});
    state.fields["r"] = r_;
  }
  void restore(const SolverState& state) {
    unit_ = state.numbers.at("unit");
    largest_ = state.numbers.at("largest_r");
    copy(state.fields.at("r"), r_, level_.tile());
  }

 private:
  Level& level_;
  const System& system_;
  Pockets& pockets_;
  Field r_;
  double unit_ = 1.0;
  double largest_ = 0.0;  // when it was last looked at
};

}  // namespace halolab
