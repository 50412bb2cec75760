#pragma once

#include <algorithm>
#include <cfloat>
#include <utility>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/level/dot_products.hpp"
#include "halolab/solver/methods/iteration.hpp"

namespace halolab {

// What both kinds of CG have: a direction p, and a residual r that is updated by recurrence, and so
// drifts from the true one by rounding.
class KrylovIteration : public Iteration {
 public:
  explicit KrylovIteration(const MethodContext& context)
      : Iteration(context.level, context.system),
        pockets_(context.pockets),
        r_(level_.new_field("r")),
        p_(level_.new_field("p")) {}

  // Near round-off, r goes on falling while the true residual does not.
  void on_stall(double residual) override {
    if (under_way() && max_magnitude(level_.comm(), r_) < residual / 2) reset();
  }

 protected:
  virtual bool under_way() const = 0;

  Sum dot_with_r(const Field& vector, double expected = 0.0) {
    Sums<1> sums;
    level_.timed(Work::vectors, [&] {
      sums = dot_products<1>(level_.comm(), level_.tile(), unit_, vector.cells(), {r_.cells()},
                             expected);
    });
    return {sums.values[0], sums.largest_term};
  }

  void start_residual() {
    store_residual(level_, system_, r_);
    largest_r_ = max_magnitude(level_.comm(), r_);
    unit_ = 1 / std::max(largest_r_, DBL_MIN);
    slope_along_p_ = 0.0;
  }
  // After a refinement. Keeping the direction keeps all that the steps so far have learnt of the
  // operator. But the new residual is not orthogonal to it, and a step that assumed so could lead
  // uphill, as could all later ones.
  void replace_residual() {
    store_residual(level_, system_, r_);
    slope_along_p_ = dot_with_r(p_).value;
  }
  // What that adds to the slope along the next direction, which has `beta` times p.
  double take_slope_along_p(double beta) { return beta * std::exchange(slope_along_p_, 0.0); }
  // No step can remove a mean that rounding leaves in a singular part, and trying would wreck u.
  void centre_residual() {
    if (!pockets_.have_null_space()) return;
    level_.timed(Work::vectors, [&] { largest_r_ = pockets_.balance(r_, largest_r_); });
  }

  void save_vectors(SolverState& state) const {
    state.numbers.insert({{"unit", unit_}, {"largest_r", largest_r_}});
    state.fields.insert({{"r", r_}, {"p", p_}});
  }
  void restore_vectors(const SolverState& state) {
    unit_ = state.numbers.at("unit");
    largest_r_ = state.numbers.at("largest_r");
    copy(state.fields.at("r"), r_, level_.tile());
    copy(state.fields.at("p"), p_, level_.tile());
  }

  Pockets& pockets_;
  Field r_;
  Field p_;
  double unit_ = 1.0;       // scales the factors of dot products, which could overflow or underflow
  double largest_r_ = 0.0;  // when it was last looked at

 private:
  double slope_along_p_ = 0.0;  // p . r, which every step leaves zero
};

}  // namespace halolab
