#include "halolab/input/labels/positions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/input/labels/globe.hpp"
#include "halolab/solver/model/validation.hpp"

namespace halolab::labels {
namespace {

// Single precision, or the sum of many steps, moves a listed edge by less than this share of the
// span.
constexpr double drift_of_lists = 1e-6;

void require_count(const Positions& positions, int cells) {
  const auto count = std::ssize(positions.values);
  const bool may_be_centres = !positions.is_list && cells > 1;
  if (count == cells + 1 || (count == cells && may_be_centres)) return;
  const bool lists_centres = count == cells && cells > 1;
  throw Error(Fault::input,
              wrong_count_of_edges(count, cells, may_be_centres) +
                  (lists_centres ? "; only a dataset or an xarray may hold centres" : ""));
}

void require_order(const std::vector<double>& at) {
  for (std::size_t n = 0; n < at.size(); ++n) {
    if (!std::isfinite(at[n]))
      throw Error(Fault::input, fmt::format("must be finite, but element {} is {}", n, at[n]));
    if (n == 0 || (at[0] < at[1] ? at[n - 1] < at[n] : at[n - 1] > at[n])) continue;
    throw Error(Fault::input, fmt::format("must ascend or descend throughout, but element {} is {} "
                                          "and element {} is {}",
                                          n - 1, at[n - 1], n, at[n]));
  }
}

// An end that misses its place by no more than this was meant to be there.
double slack_at_end(double width, double rounding) { return 0.01 * width + rounding; }

void refuse_repeated_meridian(const std::vector<double>& centres, double rounding) {
  const double miss = std::abs(centres.back() - centres.front() - full_circle);
  if (miss > slack_at_end(centres[1] - centres[0], rounding)) return;
  throw Error(Fault::input,
              fmt::format("has the centres {:g} and {:g}, which are one meridian; drop "
                          "the repeated column from the data",
                          centres.front(), centres.back()));
}

// A last latitude that leaves no room for another has the cell that reaches the pole.
double end_beyond(double last, double before, bool is_latitude, double rounding) {
  const double step = last - before;
  const double end = last + step / 2;
  const double next_pole = std::copysign(pole_latitude, step);
  const double slack = slack_at_end(std::abs(step), rounding);
  const double room = step > 0 ? pole_latitude - last : pole_latitude + last;
  const bool reaches_pole = is_latitude && room >= -slack && room < std::abs(step) - slack;
  return reaches_pole && std::abs(end - next_pole) > slack ? next_pole : end;
}

std::vector<double> edges_around(const std::vector<double>& centres, bool are_latitudes,
                                 double rounding) {
  std::vector<double> edges{end_beyond(centres[0], centres[1], are_latitudes, rounding)};
  for (std::size_t n = 1; n < centres.size(); ++n)
    edges.push_back((centres[n - 1] + centres[n]) / 2);
  edges.push_back(end_beyond(centres.back(), centres.rbegin()[1], are_latitudes, rounding));
  return edges;
}

// This comes after equal cells have been recognised, so that they stay equal. `slack` gives how far
// the end of a cell of some width may move.
template <class Slack>
void close_the_globe(Axis& axis, bool is_latitude, const Slack& slack) {
  const auto snap = [&](double& end, int cell, double place) {
    if (std::abs(end - place) <= slack(axis.width(cell))) end = place;
  };
  if (is_latitude) snap(axis.lower, 0, -pole_latitude);
  snap(axis.upper, axis.cells - 1, is_latitude ? pole_latitude : axis.lower + full_circle);
  if (!axis.is_graded()) return;
  axis.edges.front() = axis.lower;
  axis.edges.back() = axis.upper;
}

void lay_listed_edges(Positions positions, TargetAxis& target) {
  std::vector<double>& at = positions.values;
  double slack = positions.single_precision ? rounding_of(at, true) : 0.0;
  if (target.in_degrees) {
    const double share = std::min(drift_of_lists, 0.01 / target.axis.cells);
    slack = std::max(slack, share * (at.back() - at.front()));
  }
  target.axis = Axis::between(std::move(at), std::isfinite(slack) ? slack : 0.0);
  if (!target.in_degrees) return;
  close_the_globe(target.axis, !target.is_longitude(), [](double width) {
    return std::min(0.01 * width, drift_of_lists * full_circle);
  });
}

}  // namespace

double rounding_of(const std::vector<double>& positions, bool single_precision) {
  return 2 * (single_precision ? FLT_EPSILON : DBL_EPSILON) *
         std::max(std::abs(positions.front()), std::abs(positions.back()));
}

void unwrap_longitudes(std::vector<double>& longitudes) {
  if (std::is_sorted(longitudes.rbegin(), longitudes.rend())) return;
  double turns = 0;
  for (std::size_t n = 1; n < longitudes.size(); ++n) {
    if (longitudes[n] + turns < longitudes[n - 1] - full_circle / 2) turns += full_circle;
    longitudes[n] += turns;
  }
}

void lay_cells(Positions positions, TargetAxis& target) {
  require_count(positions, target.axis.cells);
  if (positions.is_list) return lay_listed_edges(std::move(positions), target);
  std::vector<double>& at = positions.values;
  if (target.is_longitude()) unwrap_longitudes(at);
  require_order(at);
  if (target.name == 'y' && positions.counts_downward) {
    for (double& depth : at) depth = 0.0 - depth;
  }
  target.was_reversed = at[1] < at[0];
  if (target.was_reversed) std::reverse(at.begin(), at.end());
  // An end that is extrapolated has twice the rounding of the centres.
  const double rounding = 2 * rounding_of(at, positions.single_precision);
  const bool is_latitude = target.in_degrees && !target.is_longitude();
  if (std::ssize(at) == target.axis.cells) {
    if (target.is_longitude()) refuse_repeated_meridian(at, rounding);
    at = edges_around(at, is_latitude, rounding);
  }
  target.axis = Axis::between(std::move(at), rounding);
  if (!target.in_degrees) return;
  close_the_globe(target.axis, is_latitude,
                  [rounding](double width) { return slack_at_end(width, rounding); });
}

TargetAxis faces_of(TargetAxis cells) {
  const Axis& axis = cells.axis;
  Axis around{axis.cells + 1, axis.lower - axis.width(0) / 2,
              axis.upper + axis.width(axis.cells - 1) / 2};
  if (axis.is_graded()) {
    around.edges.push_back(around.lower);
    for (int n = 0; n < axis.cells; ++n) around.edges.push_back(axis.centre(n));
    around.edges.push_back(around.upper);
  }
  cells.axis = std::move(around);
  cells.on_faces = true;
  return cells;
}

}  // namespace halolab::labels
