#include "job/grid.hpp"

#include <fmt/format.h>

#include <vector>

namespace halolab::app {
namespace {

double grading_of(const Axis& axis) { return axis.widest() / axis.narrowest(); }

}  // namespace

std::string grid_text(const Config& config) {
  std::vector<std::string> traits;
  if (config.coordinates == Coordinates::spherical)
    traits.push_back(fmt::format("on a sphere of radius {:g}", config.radius));
  for (const Along along : both_directions) {
    const Axis& axis = component(config.grid, along);
    if (!axis.is_graded()) continue;
    const double grading = grading_of(axis);
    const std::string figure =
        fmt::format(grading < 1000 ? fmt::runtime("{:.3g}") : fmt::runtime("{:.0f}"), grading);
    traits.push_back(fmt::format("graded {}-fold in {}", figure, name(along)));
  }
  const std::string cells = fmt::format("{}x{} cells", config.grid.x.cells, config.grid.y.cells);
  return traits.empty() ? cells : fmt::format("{} ({})", cells, fmt::join(traits, ", "));
}

Json grid_json(const Config& config) {
  const auto& [x, y] = config.grid;
  return {{"cells", {x.cells, y.cells}},
          {"geometry", name(config.coordinates)},
          {"radius", config.coordinates == Coordinates::spherical ? Json(config.radius) : Json()},
          {"grading", {grading_of(x), grading_of(y)}}};
}

}  // namespace halolab::app
