// The error that a unit of residual causes is at most the resistance from its cell to the walls.
// Lowering k, or closing faces, can only raise a resistance (Rayleigh's monotonicity law), so that
// of a strip of the poorest material, on equal cells with the poorest of their couplings, bounds
// them all.
#include "halolab/solver/assembly/sensitivity.hpp"

#include <algorithm>

namespace halolab {
namespace {

// Of a strip with k = 1 that is `rows` cells wide: along it and through a film at its end, plus
// what it takes to spread from one cell over all rows.
double strip_resistance(const LevelAxis& along, const LevelAxis& across, double film, double rows) {
  const double length = along.length();
  const double spreading = std::log(rows) + (rows - 1) * across.spacing() / (3 * length);
  return (length + film) / (rows * across.spacing()) + spreading;
}

// With k = 1, were this the only wall that holds u. Its `film` is a resistance, as a length.
Sensitivity held_by_one_wall(const LevelAxis& along, const LevelAxis& across, double film) {
  const double length = along.length();
  const double best_rows = std::ceil(std::sqrt(3 * length * (length + film)) / across.spacing());
  const double rows = std::min<double>(best_rows, across.cells);
  return {std::min(strip_resistance(along, across, film, 1),
                   strip_resistance(along, across, film, rows)),
          length * (length / 2 + film)};  // the top of the parabola that r = 1 raises
}

// With k = 1. A current spreads out from one cell, and gathers again in another.
Sensitivity held_by_no_wall(const LevelAxis& x, const LevelAxis& y) {
  const auto longest_half_wave = [](const LevelAxis& axis) {
    return axis.periodic() ? axis.length() / 2 : axis.length();
  };
  return {2 * std::min(strip_resistance(x, y, 0, y.cells), strip_resistance(y, x, 0, x.cells)),
          std::pow(std::max(longest_half_wave(x), longest_half_wave(y)), 2)};
}

Sensitivity held_by_best_wall(const Geometry& geometry, double k) {
  const LevelAxis& x = geometry.x;
  const LevelAxis& y = geometry.y;
  Sensitivity best = geometry.singular() ? held_by_no_wall(x, y) : Sensitivity{INFINITY, INFINITY};
  for (const Side side : edges) {
    const Boundary& wall = geometry.side(side);
    if (!wall.anchors()) continue;
    const LevelAxis& along = geometry.across(side);
    const double film = wall.type == BoundaryType::robin ? k / wall.alpha : 0.0;
    // Beside an axis or a pole, a wall can be much narrower than any other face.
    const Metric& metric = geometry.metric;
    const double narrowing = std::max(metric.least_coupling / metric.least_through[side], 1.0);
    const Sensitivity one =
        held_by_one_wall(along, component(geometry, across(direction_of(side))),
                         narrowing * film + (narrowing - 1) * along.spacing() / 2);
    best = {std::min(best.to_integral, one.to_integral), std::min(best.to_largest, one.to_largest)};
  }
  return best;
}

// With k = 1. Among holes, a current may have to take a path through every cell.
double maze_resistance(const Geometry& geometry) {
  const double aspect = geometry.x.spacing() / geometry.y.spacing();
  return static_cast<double>(geometry.box().cells()) * std::max(aspect, 1 / aspect);
}

}  // namespace

Sensitivity sensitivity_of(const Geometry& geometry, const Material& material, const Walls& walls,
                           const Reaction& reaction) {
  const double k = material.least_k * material.least_coupling;
  const double per_resistance = 1 / (k * geometry.metric.depth);
  Sensitivity best{INFINITY, INFINITY};
  if (material.has_closed_faces) {
    const double last_step = 1 / std::min(walls.least_conductance(), reaction.least_conductance());
    best.to_integral = best.of_longest_path =
        per_resistance * maze_resistance(geometry) + last_step;
  } else {
    const Sensitivity by_wall = held_by_best_wall(geometry, material.least_k);
    best.to_integral = per_resistance * by_wall.to_integral;
    // A parabola is no bound where k varies, since it then has a source of its own.
    if (material.uniform()) best.to_largest = by_wall.to_largest / k;
  }
  if (geometry.held_elsewhere && !material.has_closed_faces) {
    // The current crosses the grid, and then ends in a region, or leaves by all ways at once.
    const double way_out =
        material.has_regions ? 0.0 : 1 / (walls.conductance() + reaction.conductance());
    // Spreading and gathering may use the same faces, where their currents add before the square.
    const double across = 2 * per_resistance * held_by_no_wall(geometry.x, geometry.y).to_integral;
    best.to_integral = std::min(best.to_integral, across + way_out);
  }
  // No cell can rise further than its own reaction would let it.
  const double by_reaction = 1 / (material.least_c * material.least_weight);
  best.to_integral = std::min(best.to_integral, by_reaction / geometry.cell_volume());
  best.to_largest = std::min({best.to_largest, by_reaction, best.to_integral * geometry.volume()});
  return best;
}

}  // namespace halolab
