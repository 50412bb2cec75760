// The error is the solution for a source r. By the maximum principle, all of that source leaves
// through walls, regions and the reaction, and none comes in, so no flow is off by more than the
// integral of |r|.
#include "halolab/solver/control/error_bounds.hpp"

#include <cfloat>

#include "halolab/solver/level/residual.hpp"

namespace halolab {

// The size is that of the iterate, so the exact one may be smaller by twice the error.
double Bound::relative() const {
  if (error() == 0) return 0.0;
  return reference() > 2 * error() ? error() / (reference() - 2 * error()) : INFINITY;
}

double Bound::excess_over(double goal) const {
  const double allowed = reference() / (2 + 1 / goal);
  return reducible == 0 ? 0.0 : reducible / std::max(allowed - rounding, rounding);
}

ErrorBounds ErrorBounds::sharpened(double largest_correction) const {
  constexpr double margin = 100;
  ErrorBounds sharper = *this;
  sharper.u.reducible = std::min(u.reducible, margin * largest_correction + unseen_in_u);
  return sharper;
}

ErrorGauge::ErrorGauge(Level& level, const System& system, const Walls& walls,
                       const Pockets& pockets, const Refinement& refinement,
                       const Material& material, const Sensitivity& sensitivity,
                       const RightHandSide& right_hand_side)
    : level_(level),
      system_(system),
      walls_(walls),
      live_(pockets.live_cells()),
      refinement_(refinement),
      reacts_(material.most_c > 0),
      sensitivity_(sensitivity),
      right_hand_side_(right_hand_side),
      wall_rounding_(2 * DBL_EPSILON * walls.anchor_value_flow()) {}

ErrorBounds ErrorGauge::quick(double largest_residual) const {
  return from(largest_residual, largest_residual * level_.geometry().volume(), rows_a_sample);
}

ErrorBounds ErrorGauge::thorough(double largest_residual) const {
  return from(largest_residual, residual_integral(level_, system_, largest_residual), 1);
}

ErrorBounds ErrorGauge::from(double largest_residual, double residual_integral,
                             int row_stride) const {
  if (knows_answer()) return {};
  const Iterate u = refinement_.iterate();
  Extent values;
  double wall_flow = 0.0;
  level_.timed(Work::residual, [&] {
    values = extent_of(level_.comm(), level_.tile(), u, row_stride, live_);
    values.join(walls_.region_values());
    wall_flow = walls_.outflow(u).gross;
  });
  const Refinement::Losses& lost = refinement_.losses();
  const bool refined = refinement_.active();
  const double lost_for_now =
      refinement_.has_leftovers() && !refined ? right_hand_side_.rounding : 0.0;
  const double lost_for_good =
      lost.in_cells + (refinement_.has_leftovers() ? 0.0 : right_hand_side_.rounding);
  const double total_flow = right_hand_side_.source_magnitude + wall_flow;
  // Near the end of the range of doubles, a residual or its integral may have vanished unseen.
  constexpr double underflow = 8 * DBL_TRUE_MIN;
  const double underflow_in_all = underflow * level_.geometry().volume() + underflow;
  // Where a sink dominates, u takes on its rounding and that of b, besides its own.
  ErrorBounds bounds{
      .u = {.reducible = std::min(sensitivity_.to_integral * residual_integral,
                                  sensitivity_.to_largest * largest_residual) +
                         sensitivity_.to_integral * lost_for_now,
            .rounding = 2 * DBL_EPSILON * values.magnitude() +
                        sensitivity_.to_integral * (lost_for_good + underflow_in_all) + underflow,
            .size = values.range()},
      .flow = {.reducible = residual_integral + lost_for_now + (refined ? 0.0 : wall_rounding_),
               .rounding =
                   DBL_EPSILON * total_flow + lost_for_good + lost.at_walls + underflow_in_all,
               .size = std::max(total_flow, least_flow())},
      .unseen_in_u = sensitivity_.to_integral * lost_for_now};
  // A sample can show that u varies, but never that it does not.
  if (row_stride == 1) allow_for_constant(values, bounds.u);
  return bounds;
}

// With a reaction u can be constant anywhere, and with at most two cells between the walls that
// hold it, by symmetry. Its error is then held against its distance from the zero to which the
// reaction draws it, or from those walls.
void ErrorGauge::allow_for_constant(const Extent& values, Bound& of_u) const {
  constexpr double few_roundings = 16 * DBL_EPSILON;
  const auto is_shallow = [](const LevelAxis& axis) {
    return axis.cells <= 2 || !(axis.lower.anchors() || axis.upper.anchors());
  };
  Extent span = values;
  if (reacts_) {
    span.add(0.0);
  } else if (is_shallow(level_.geometry().x) && is_shallow(level_.geometry().y)) {
    span.join(walls_.anchored_u());
  }
  of_u.as_good_as_zero = few_roundings * span.magnitude();
  of_u.other_size = span.range();
}

// Without a source, holes may cut all paths, and no error is small against no flow. It is then held
// against a small part of what the walls' values would drive along the longest path.
double ErrorGauge::least_flow() const {
  if (right_hand_side_.source_magnitude > 0 || walls_.has_neumann_values()) return 0.0;
  Extent anchors = walls_.anchored_u();
  if (reacts_) anchors.add(0.0);
  return 1e-10 * anchors.range() / sensitivity_.of_longest_path;
}

}  // namespace halolab
