#include "halolab/solver/assembly/points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/field/array.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/solver/level/compensated_sum.hpp"

namespace halolab {
namespace {

// Where a coordinate lies, in cells from the lower end, and the width of the cell there.
std::pair<double, double> place_of(double at, const Axis& axis) {
  if (!axis.is_graded()) return {(at - axis.lower) / axis.spacing(), axis.spacing()};
  const auto inner = axis.edges.begin() + 1;
  const auto cell = static_cast<int>(std::upper_bound(inner, axis.edges.end() - 1, at) - inner);
  return {cell + (at - axis.edge(cell)) / axis.width(cell), axis.width(cell)};
}

// The one or two cells that touch a coordinate, or none. 0.3 is meant to lie on a face of ten
// cells, though neither it nor the face is a double.
std::vector<int> cells_touching(double at, const Axis& axis, bool periodic) {
  const auto [cells, width] = place_of(at, axis);
  const double rounding =
      8 * DBL_EPSILON * std::max(std::abs(axis.lower), std::abs(axis.upper)) / width;
  const double slack = std::clamp(rounding, 1e-9, 0.25);
  if (!(cells >= -slack && cells <= axis.cells + slack)) return {};
  std::vector<int> touched;
  for (auto n = static_cast<int>(std::floor(cells - slack)); n <= cells + slack; ++n) {
    if (periodic || (n >= 0 && n < axis.cells)) touched.push_back(wrapped(n, axis.cells));
  }
  return touched;
}

// Longitudes count up to whole turns.
std::vector<int> columns_touching(double x, const Outline& outline) {
  const Axis& axis = outline.grid.x;
  const bool periodic = periodic_x(outline.boundaries);
  std::vector<int> columns = cells_touching(x, axis, periodic);
  if (!columns.empty() || outline.coordinates != Coordinates::spherical) return columns;
  const double middle = (axis.lower + axis.upper) / 2;
  return cells_touching(x - full_circle * std::round((x - middle) / full_circle), axis, periodic);
}

}  // namespace

std::vector<PointShare> shares_of(const std::vector<PointSource>& points, const Outline& outline) {
  const Grid& grid = outline.grid;
  const Boundaries& sides = outline.boundaries;
  std::vector<PointShare> shares;
  for (int n = 0; n < std::ssize(points); ++n) {
    const PointSource& point = points[n];
    const std::vector<int> columns = columns_touching(point.x, outline);
    const std::vector<int> rows = cells_touching(point.y, grid.y, periodic_y(sides));
    if (columns.empty() || rows.empty()) {
      throw Error(Fault::input,
                  fmt::format("{}: [{}, {}] lies outside the grid, which spans x = {} to {} and y "
                              "= {} to {}",
                              point.name, point.x, point.y, grid.x.lower, grid.x.upper,
                              grid.y.lower, grid.y.upper));
    }
    if (outline.coordinates == Coordinates::spherical && is_pole(point.y)) {
      // A pole touches a whole row, whose cells share it by their angles.
      const double a_degree = point.strength / (grid.x.upper - grid.x.lower);
      for (int i = 0; i < grid.x.cells; ++i)
        shares.push_back({n, i, rows.front(), a_degree * grid.x.width(i)});
      continue;
    }
    const double each = point.strength / static_cast<double>(columns.size() * rows.size());
    for (const int j : rows) {
      for (const int i : columns) shares.push_back({n, i, j, each});
    }
  }
  return shares;
}

// One thread takes them all, since they may share cells.
void add_shares(const std::vector<PointShare>& shares, const Geometry& geometry, const Field& f,
                Cells leftovers) {
  if (shares.empty()) return;
  const DeviceArray<PointShare> on_device = to_device(make_array("points", shares));
  const PointShare* all = on_device.data();
  const std::size_t count = shares.size();
  const Box tile = f.tile();
  const Cells source = f.cells();
  const MetricAt metric = geometry.metric.at();
  const double volume = geometry.cell_volume();
  for_each_cell(
      "halolab::points::add", {{0, 1}, {0, 1}}, KOKKOS_LAMBDA(int, int) {
        for (std::size_t n = 0; n < count; ++n) {
          const auto [point, i, j, strength] = all[n];
          if (!tile.contains(i, j)) continue;
          const double weight = metric.of_cell(i, j);
          const double density = strength / (volume * weight);
          CompensatedSum total{source(i, j)};
          total.add(density);
          source(i, j) = total.rounded;
          if (leftovers.data == nullptr) continue;
          CompensatedSum weighted{0.0};
          weighted.add_product(weight, density);
          leftovers(i, j) += fma(-weighted.rounded, volume, strength) / volume - weighted.lost +
                             weight * total.lost;
        }
      });
  finish_kernels();
}

// The volume, the division and the sum each round once.
double rounding_of(const std::vector<PointShare>& shares) {
  double magnitude = 0.0;
  for (const PointShare& share : shares) magnitude += std::abs(share.strength);
  return 2 * DBL_EPSILON * magnitude;
}

}  // namespace halolab
