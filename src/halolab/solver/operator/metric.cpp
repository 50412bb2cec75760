#include "halolab/solver/operator/metric.hpp"

#include <numbers>
#include <vector>

namespace halolab {

void Metric::fill_tables(const Formulas& along_x, const Formulas& along_y, const Box& cells) {
  std::vector<double> all{1.0};
  const auto column = [&](const std::function<double(int)>& formula, const Range& range) {
    if (!formula) return MetricColumn{};
    const MetricColumn place{std::ssize(all) - range.begin, 1};
    for (int n = range.begin; n < range.end; ++n) all.push_back(formula(n));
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

Metric metric_of(const Grid& grid, Coordinates coordinates, const Box& cells) {
  if (coordinates == Coordinates::planar) return {};
  // Around an axis, weights and areas are the radius over the largest radius.
  const auto radius = [first = grid.x.lower / grid.x.upper, step = grid.x.spacing() / grid.x.upper](
                          double face) { return first + face * step; };
  Metric metric{2 * std::numbers::pi * grid.x.upper, radius(0.5), radius(grid.x.cells / 2.0)};
  metric.has_no_area[Side::left] = radius(0) == 0;
  metric.fill_tables({.weight = [&](int i) { return radius(i + 0.5); }, .area = radius}, {}, cells);
  return metric;
}

}  // namespace halolab
