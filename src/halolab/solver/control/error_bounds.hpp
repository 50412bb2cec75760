#pragma once

#include <algorithm>
#include <cfloat>

#include "halolab/solver/assembly/sensitivity.hpp"
#include "halolab/solver/control/refinement.hpp"
#include "halolab/solver/control/start.hpp"
#include "halolab/solver/level/residual.hpp"
#include "halolab/solver/model/outcome.hpp"

namespace halolab {

// An error that is never too small, and a size to hold it against that is never too large.
struct Bound {
  double reducible = 0.0;  // by iterating
  double rounding = 0.0;   // which stays
  double size = 0.0;
  // No error is small against a size of zero. If the exact size is proven to be no more than
  // `as_good_as_zero`, this other one takes its place.
  double as_good_as_zero = 0.0;
  double other_size = 0.0;

  double error() const { return reducible + rounding; }
  double reference() const { return size + 2 * error() <= as_good_as_zero ? other_size : size; }
  double relative() const;
  // How many times the reducible part must shrink for relative() to meet the goal, or to be as
  // small as rounding lets it.
  double excess_over(double goal) const;
};

// How far an iterate can be from the exact solution of the discrete problem. The default is exact.
struct ErrorBounds {
  Bound u;                   // in any cell, against the range
  Bound flow;                // through any side, against the total flow
  double unseen_in_u = 0.0;  // the part of its reducible error that the residual does not show

  // Where k varies widely, the bound on u is far too large. The correction that a cycle finds for
  // the residual is close to the error itself, and takes the bound's place with a wide margin.
  ErrorBounds sharpened(double largest_correction) const;

  Accuracy accuracy() const { return {u.relative(), flow.relative()}; }
  double excess_over(double goal) const {
    return std::max(u.excess_over(goal), flow.excess_over(goal));
  }
};

// Takes those bounds from the residual. Making one is collective, as are its calls, which change no
// bit of a solve.
struct ErrorGauge {
  Level& level;
  const System& system;
  const Walls& walls;
  LiveCells live;
  const Refinement& refinement;
  bool reacts;
  const Sensitivity& sensitivity;
  const RightHandSide& right_hand_side;
  // The flow that may have been lost when the wall values joined b.
  double wall_rounding = 2 * DBL_EPSILON * walls.gross_flow_of_values(/*of_anchors=*/true);

  // Whether the solve starts from its answer, since nothing drives a flow.
  bool knows_answer() const { return right_hand_side.flat_answer.has_value(); }
  // Looks only at the walls and a sample of u, and assumes the largest residual in every cell.
  ErrorBounds quick(double largest) const {
    return from(largest, largest * level.geometry().volume(), rows_a_sample);
  }
  // Tighter, for a pass over u and the integral of |r|.
  ErrorBounds thorough(double largest, double residual_integral) const {
    return from(largest, residual_integral, 1);
  }

 private:
  ErrorBounds from(double largest_residual, double residual_integral, int row_stride) const;
  void allow_for_constant(const Extent& values, Bound& of_u) const;
  double least_flow() const;
};

}  // namespace halolab
