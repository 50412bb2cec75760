#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "halolab/solver/assembly/sensitivity.hpp"

namespace halolab {
namespace {

using std::numbers::pi;

// Of the mode whose phase advances by `angle` over the whole direction.
double eigenvalue(const LevelAxis& axis, double angle) {
  return std::pow(2 * std::sin(angle / (2 * axis.cells)) / axis.spacing(), 2);
}

// The lowest mode's angle is the sum of the phases that its two walls impose.
double lowest_angle(const LevelAxis& axis, double k) {
  const auto phase = [&](const Boundary& wall, double angle) {
    if (wall.type == BoundaryType::dirichlet) return pi / 2;
    if (wall.type != BoundaryType::robin) return 0.0;
    return std::atan2(wall.alpha * axis.cells * axis.spacing() / k, angle);
  };
  double low = 0.0;
  double high = pi;
  for (int step = 0; step < 60; ++step) {
    const double angle = (low + high) / 2;
    (angle < phase(axis.lower, angle) + phase(axis.upper, angle) ? low : high) = angle;
  }
  return low;
}

// Wherever that is, the mode has to cross the grid, gather at it, and pass through it.
double eigenvalue_of_small_anchor(const Geometry& geometry, double conductance) {
  const LevelAxis& x = geometry.x;
  const LevelAxis& y = geometry.y;
  const double length = std::max(x.length(), y.length());
  const double gathering = std::log(std::min(x.cells, y.cells)) / (2 * pi * geometry.metric.depth);
  return 1 / (std::pow(2 * length / pi, 2) + geometry.volume() * (gathering + 1 / conductance));
}

}  // namespace

double spectral_gap(const Geometry& geometry, const Material& material, const Walls& walls,
                    const Reaction& reaction) {
  const double k = material.typical_k();
  double lowest = material.least_c / k;
  double lowest_wave = std::numeric_limits<double>::infinity();
  double diagonal = material.least_c / k;
  for (const LevelAxis& axis : {geometry.x, geometry.y}) {
    lowest += eigenvalue(axis, lowest_angle(axis, k));
    if (axis.cells > 1) {
      lowest_wave = std::min(lowest_wave, eigenvalue(axis, axis.periodic() ? 2 * pi : pi));
    }
    const double ends = (axis.coupling(0, k) + axis.coupling(axis.cells, k)) / k;
    diagonal += (2 * (axis.cells - 1) / std::pow(axis.spacing(), 2) + ends) / axis.cells;
  }
  if (geometry.held_elsewhere) {
    const double conductance = walls.conductance() + reaction.conductance();
    lowest = std::max(lowest, eigenvalue_of_small_anchor(geometry, conductance / k));
  }
  // A singular problem's constant is no error, so its slowest mode is the first wave.
  return std::clamp((geometry.singular() ? lowest_wave : lowest) / diagonal, 1e-16, 1.0);
}

}  // namespace halolab
