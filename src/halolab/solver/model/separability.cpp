#include "halolab/solver/model/separability.hpp"

#include <fmt/core.h>

#include <utility>

namespace halolab {

std::optional<std::string> obstacle_to_separation(const Outline& outline, Along along) {
  if (!outline.local_feature.empty()) return outline.local_feature + " is in the way";
  if (outline.has_regions) return "a region is in the way";
  for (const Side side : edges) {
    if (!outline.condition_along(side))
      return fmt::format("the condition varies along boundary.{}", name(side));
  }
  if (outline.coordinates == Coordinates::axisymmetric && along == Along::x)
    return "the radius varies along x";
  if (outline.coordinates == Coordinates::spherical && along == Along::y)
    return "the circles of latitude vary along y";
  if (component(outline.grid, along).is_graded())
    return fmt::format("the cells are graded along {}", name(along));
  for (const auto& [key, term] :
       {outline.k_along(Along::x), outline.k_along(Along::y), std::pair{"reaction", outline.c}}) {
    if (component(term.may_vary, along))
      return fmt::format("equation.{} varies along {}", key, name(along));
  }
  for (const Side side : {lower_side(along), upper_side(along)}) {
    if (outline.condition_along(side)->type == BoundaryType::robin)
      return fmt::format("boundary.{} is a Robin side", name(side));
  }
  return std::nullopt;
}

std::optional<std::string> obstacle_to_separation(const Outline& outline) {
  const auto along_x = obstacle_to_separation(outline, Along::x);
  const auto along_y = obstacle_to_separation(outline, Along::y);
  if (!along_x || !along_y) return std::nullopt;
  return along_x == along_y ? *along_x : fmt::format("{}, and {}", *along_x, *along_y);
}

}  // namespace halolab
