#include "halolab/input/labels/globe.hpp"

#include <fmt/core.h>

#include <cmath>

#include "halolab/error.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab::labels {

bool is_small_gap(double gap, double width) { return std::abs(gap) < 1.5 * width; }

bool nearly_circles_globe(const Axis& axis) {
  return is_small_gap(axis.upper - axis.lower - full_circle,
                      (axis.width(0) + axis.width(axis.cells - 1)) / 2);
}

void require_degrees(const Coordinate& coordinate, Along along) {
  const char* const angle = along == Along::x ? "longitude" : "latitude";
  if (normalised(coordinate.units).starts_with("rad")) {
    throw Error(Fault::input,
                fmt::format("is the {} in degrees, but the units of {} are {}; convert it", angle,
                            in_quotes(coordinate.name), in_quotes(coordinate.units)));
  }
  const Direction other = along == Along::x ? Direction::y : Direction::x;
  if (direction_of({.coordinate = coordinate}) != other) return;
  throw Error(Fault::input,
              fmt::format("is the {}, but the labels of {} say that it runs along {}; give the "
                          "longitudes as x_edges, and the latitudes as y_edges",
                          angle, in_quotes(coordinate.name), name(across(along))));
}

}  // namespace halolab::labels
