#include "halolab/mesh/grid.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

namespace halolab {

Axis Axis::between(std::vector<double> positions, double slack) {
  if (positions.empty()) return {.cells = 0};
  Axis axis{static_cast<int>(positions.size()) - 1, positions.front(), positions.back()};
  const double rounding = 4 * DBL_EPSILON * std::max(std::abs(axis.lower), std::abs(axis.upper));
  // No slack may hide edges that are out of order.
  const double allowed = std::min(std::max(slack, rounding), axis.spacing() / 4);
  bool are_even = true;
  for (int n = 1; n < axis.cells; ++n) are_even &= std::abs(positions[n] - axis.edge(n)) <= allowed;
  if (!are_even) axis.edges = std::move(positions);
  return axis;
}

double Axis::narrowest() const {
  double least = width(0);
  for (int n = 1; is_graded() && n < cells; ++n) least = std::min(least, width(n));
  return least;
}

double Axis::widest() const {
  double most = width(0);
  for (int n = 1; is_graded() && n < cells; ++n) most = std::max(most, width(n));
  return most;
}

}  // namespace halolab
