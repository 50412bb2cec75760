// The error is the solution for a source r. By the maximum principle, all of that source leaves
// through walls, regions and the reaction, and none comes in, so no flow is off by more than the
// integral of |r|.
#include "halolab/solver/control/error_bounds.hpp"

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

ErrorBounds ErrorGauge::from(double largest_residual, double residual_integral,
                             int row_stride) const {
  if (knows_answer()) return {};
  const Iterate u = refinement.iterate();
  Extent values;
  double wall_flow = 0.0;
  level.timed(Work::residual, [&] {
    values = extent_of(level.comm(), level.tile(), u, row_stride, live);
    values.join(walls.region_values());
    wall_flow = walls.outflow(u).gross;
  });
  const Refinement::Losses& lost = refinement.losses();
  const bool refined = refinement.active();
  const double lost_for_now =
      refinement.has_leftovers() && !refined ? right_hand_side.rounding : 0.0;
  const double lost_for_good =
      lost.in_cells + (refinement.has_leftovers() ? 0.0 : right_hand_side.rounding);
  const double total_flow = right_hand_side.source_magnitude + wall_flow;
  // Near the end of the range of doubles, a residual or its integral may have vanished unseen.
  constexpr double underflow = 8 * DBL_TRUE_MIN;
  const double underflow_in_all = underflow * level.geometry().volume() + underflow;
  // Where a sink dominates, u takes on its rounding and that of b, besides its own.
  ErrorBounds bounds{
      .u = {.reducible = std::min(sensitivity.to_integral * residual_integral,
                                  sensitivity.to_largest * largest_residual) +
                         sensitivity.to_integral * lost_for_now,
            .rounding = 2 * DBL_EPSILON * values.magnitude() +
                        sensitivity.to_integral * (lost_for_good + underflow_in_all) + underflow,
            .size = values.range()},
      .flow = {.reducible = residual_integral + lost_for_now + (refined ? 0.0 : wall_rounding),
               .rounding =
                   DBL_EPSILON * total_flow + lost_for_good + lost.at_walls + underflow_in_all,
               .size = std::max(total_flow, least_flow())},
      .unseen_in_u = sensitivity.to_integral * lost_for_now};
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
    return axis.cells <= 2 || !axis.is_anchored();
  };
  Extent span = values;
  if (reacts) {
    span.add(0.0);
  } else if (is_shallow(level.geometry().x) && is_shallow(level.geometry().y)) {
    span.join(walls.anchored_u());
  }
  of_u.as_good_as_zero = few_roundings * span.magnitude();
  of_u.other_size = span.range();
}

// Without a source, holes may cut all paths, and no error is small against no flow. It is then held
// against a small part of what the walls' values would drive along the longest path.
double ErrorGauge::least_flow() const {
  if (right_hand_side.source_magnitude > 0 || walls.has_neumann_values()) return 0.0;
  Extent anchors = walls.anchored_u();
  if (reacts) anchors.add(0.0);
  return 1e-10 * anchors.range() / sensitivity.of_longest_path;
}

}  // namespace halolab
