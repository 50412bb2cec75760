#include "halolab/solver/methods/krylov/flexible_cg.hpp"

namespace halolab {

IterationLimits FlexibleCg::limits() const {
  return {.max_iterations = conjugate_ ? 1000 : 5000,
          .pause_every = 1,
          .must_fall_to = 0.9,
          .patience = conjugate_ ? 100 : 250,
          .roundoff_after = 3,  // its residual can rise on the way down
          .errors_outpace_by = 1.5};
}

void FlexibleCg::reset() {
  curvature_ = largest_term_ = 0.0;
  unreported_.reset();
}

void FlexibleCg::advance(std::int64_t, int count) {
  for (int n = 0; n < count; ++n) iterate();
}

void FlexibleCg::on_refinement() {
  if (under_way()) replace_residual();
}

void FlexibleCg::save(SolverState& state) const {
  state.numbers["curvature"] = curvature_;
  if (!under_way()) return;
  state.numbers["largest_term"] = largest_term_;
  save_vectors(state);
}

void FlexibleCg::restore(const SolverState& state) {
  curvature_ = state.numbers.at("curvature");
  if (!under_way()) return;
  largest_term_ = state.numbers.at("largest_term");
  restore_vectors(state);
}

void FlexibleCg::iterate() {
  if (!under_way()) {
    start_residual();
    fill(p_, level_.tile(), 0.0);
  }
  // The terms usually fall, by up to a factor of 10,000.
  Summation<3> summation("halolab::cg::dots", largest_term_ / 16);
  const Sums<3> sums = precondition(summation);
  largest_term_ = sums.largest_term;
  const auto [slope, own_curvature, overlap] = sums.values;
  if (!(own_curvature > 0)) return reset();  // nothing is left to solve

  // If z is all but parallel to the last direction, what is left of it is only rounding.
  double beta = conjugate_ && under_way() ? -overlap / curvature_ : 0.0;
  if (!(own_curvature + beta * overlap > 1e-6 * own_curvature)) beta = 0.0;
  curvature_ = own_curvature + beta * overlap;
  take({(slope + take_slope_along_p(beta)) / curvature_, beta});
  system_.u_is_zero = false;
}

}  // namespace halolab
