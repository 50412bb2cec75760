#include "halolab/solver/operator/metric.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace halolab {
namespace {

// One axis of a metric.
struct AxisMetric {
  const Axis& axis;
  Metric::Formulas formulas;
  double mean_weight = 1.0;

  // A column is concave on equal cells, and so is least at an end.
  double least(const std::function<double(int)>& formula, const Range& range) const {
    if (!formula || range.empty()) return 1.0;
    double lowest = std::min(formula(range.begin), formula(range.end - 1));
    for (int n = range.begin; axis.is_graded() && n < range.end; ++n)
      lowest = std::min(lowest, formula(n));
    return lowest;
  }
  double least_weight() const { return least(formulas.weight, {0, axis.cells}); }
  double widest() const { return std::max(axis.widest() / axis.spacing(), 1.0); }
  // Its factor in the areas of the faces across the other axis.
  double least_breadth() const {
    return formulas.stretch ? least(formulas.width, {0, axis.cells}) : least_weight();
  }
};

// Ghost cells have the widths of the cells that they would stand for in a ring.
AxisMetric straight(const Axis& axis) {
  if (!axis.is_graded()) return {axis, {}};
  const auto width = [&axis](int n) { return axis.width(wrapped(n, axis.cells)) / axis.spacing(); };
  return {axis, {.width = width, .weight = width}};
}

// Weights and areas grow as the radius over the largest radius.
AxisMetric radial(const Axis& axis) {
  AxisMetric metric = straight(axis);
  const auto of_equal_cells = [first = axis.lower / axis.upper, step = axis.spacing() / axis.upper](
                                  double face) { return first + face * step; };
  metric.mean_weight = of_equal_cells(axis.cells / 2.0);
  metric.formulas.area = of_equal_cells;
  metric.formulas.weight = [=](int n) { return of_equal_cells(n + 0.5); };
  if (!axis.is_graded()) return metric;
  metric.formulas.area = [&axis](int n) {
    return axis.edge(std::clamp(n, 0, axis.cells)) / axis.upper;
  };
  metric.formulas.weight = [&axis, width = metric.formulas.width](int n) {
    return width(n) * (axis.centre(wrapped(n, axis.cells)) / axis.upper);
  };
  return metric;
}

// As a sine, it keeps its digits near a pole.
double cosine_at(double degrees_from_pole) {
  return std::sin(degrees_from_pole * radians_a_degree);
}

// The latitude of a thin band's centre has too few digits for its distance from a pole.
double mean_cosine(double south, double north, double width) {
  const double half = width / 2 * radians_a_degree;
  return cosine_at(std::min(pole_latitude + south, pole_latitude - north) + width / 2) *
         (std::sin(half) / half);
}

// The weights add up to the sphere's exact area.
AxisMetric latitudes(const Axis& axis) {
  AxisMetric metric = straight(axis);
  const auto stretch = [&axis](int n) {
    const int cell = wrapped(n, axis.cells);
    return mean_cosine(axis.edge(cell), axis.edge(cell + 1), axis.width(cell));
  };
  metric.formulas.stretch = stretch;
  metric.formulas.weight = [stretch, width = metric.formulas.width](int n) {
    return width ? width(n) * stretch(n) : stretch(n);
  };
  metric.formulas.area = [&axis](int n) {
    const double latitude = axis.edge(std::clamp(n, 0, axis.cells));
    return is_pole(latitude) ? 0.0 : cosine_at(pole_latitude - std::abs(latitude));
  };
  metric.mean_weight = mean_cosine(axis.lower, axis.upper, axis.upper - axis.lower);
  return metric;
}

// No stretch or area is above 1.
void bound_couplings(Along along, const AxisMetric& own, const AxisMetric& other, Metric& metric) {
  const int cells = own.axis.cells;
  const auto least_at = [&](const Range& faces) {
    return own.least(own.formulas.area, faces) / own.widest() * other.least_breadth();
  };
  metric.least_coupling = std::min(metric.least_coupling, least_at({1, cells}));
  metric.least_through[lower_side(along)] = least_at({0, 1});
  metric.least_through[upper_side(along)] = least_at({cells, cells + 1});
  const double shortest = own.least(own.formulas.width, {0, cells}) *
                          other.least(other.formulas.stretch, {0, other.axis.cells});
  metric.most_coupling = std::max(metric.most_coupling, other.widest() / shortest);
}

}  // namespace

void Metric::fill_tables(const Formulas& along_x, const Formulas& along_y, const Box& cells) {
  std::vector<double> all(std::max(cells.x.size(), cells.y.size()) + 1, 1.0);
  const auto column = [&](const std::function<double(int)>& formula, const Range& range) {
    const MetricColumn place = (formula ? std::ssize(all) : 0) - range.begin;
    for (int n = range.begin; formula && n < range.end; ++n) all.push_back(formula(n));
    return place;
  };
  const auto table = [&](const Formulas& of, const Range& range) -> AxisTable<MetricColumn> {
    return {column(of.width, range), column(of.stretch, range), column(of.weight, range),
            column(of.area, {range.begin, range.end + 1})};
  };
  x = table(along_x, cells.x);
  y = table(along_y, cells.y);
  host_values = make_array("metric", all);
  values = to_device(host_values);
}

Metric metric_of(const Outline& outline, const Box& cells) {
  const Grid& grid = outline.grid;
  if (outline.coordinates == Coordinates::planar && !grid.is_graded()) return {};
  const bool revolves = outline.coordinates == Coordinates::axisymmetric;
  const AxisMetric x = revolves ? radial(grid.x) : straight(grid.x);
  const AxisMetric y =
      outline.coordinates == Coordinates::spherical ? latitudes(grid.y) : straight(grid.y);
  Metric metric{.unit = unit_length(outline.coordinates, outline.radius),
                .depth = revolves ? 2 * std::numbers::pi * grid.x.upper : 1.0,
                .least_weight = x.least_weight() * y.least_weight(),
                .mean_weight = x.mean_weight * y.mean_weight};
  bound_couplings(Along::x, x, y, metric);
  bound_couplings(Along::y, y, x, metric);
  metric.fill_tables(x.formulas, y.formulas, cells);
  return metric;
}

}  // namespace halolab
