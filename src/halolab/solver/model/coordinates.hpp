#pragma once

#include <cmath>
#include <numbers>

#include "halolab/mesh/along.hpp"
#include "halolab/solver/model/terms.hpp"

// What a grid's x and y stand for.
namespace halolab {

inline constexpr double pole_latitude = 90;
inline constexpr double full_circle = 360;
inline constexpr double radians_a_degree = std::numbers::pi / 180;
// An expression that is meant to give a pole or a full circle may miss by this much.
inline constexpr double rounding_of_degrees = 1e-11;

inline bool is_pole(double latitude) {
  return std::abs(latitude) >= pole_latitude - rounding_of_degrees;
}

// Of a unit of x or y, which on a sphere is a degree of a great circle.
inline double unit_length(Coordinates coordinates, double radius) {
  return coordinates == Coordinates::spherical ? radius * radians_a_degree : 1.0;
}

// Whether the left and the right side are one meridian.
inline bool circles_globe(const Grid& grid, Coordinates coordinates) {
  return coordinates == Coordinates::spherical &&
         grid.x.upper - grid.x.lower >= full_circle - rounding_of_degrees;
}

// Whether the side is the axis of revolution, or a pole.
inline bool has_no_area(const Grid& grid, Coordinates coordinates, Side side) {
  if (coordinates == Coordinates::axisymmetric) return side == Side::left && grid.x.lower == 0;
  return coordinates == Coordinates::spherical && direction_of(side) == Along::y &&
         is_pole(side == Side::bottom ? grid.y.lower : grid.y.upper);
}

}  // namespace halolab
