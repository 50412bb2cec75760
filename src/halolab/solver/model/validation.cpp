#include "halolab/solver/model/validation.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

namespace halolab {
namespace {

ValidationError must_be(const std::string& key, std::string_view wanted, double value) {
  return {key, fmt::format("must be {}, not {}", wanted, value)};
}

std::optional<ValidationError> validate_not_negative(const std::string& key, double value) {
  if (value >= 0 && std::isfinite(value)) return {};
  return must_be(key, "a number, 0 or more", value);
}

std::string type_key(Side side) { return fmt::format("boundary.{}.type", name(side)); }

}  // namespace

std::optional<ValidationError> validate_axis(const std::string& key, const Axis& axis) {
  constexpr double narrowest = 1e-100;  // the operator divides by its square
  if (axis.cells < 1 || axis.cells > max_cells_per_axis)
    return must_be("grid.cells", fmt::format("from 1 to {}", max_cells_per_axis), axis.cells);
  if (!(axis.lower < axis.upper))
    return ValidationError{
        key, fmt::format("must go from low to high, not {} to {}", axis.lower, axis.upper)};
  if (axis.spacing() < narrowest || axis.spacing() > 1 / narrowest) {
    return ValidationError{
        key, fmt::format("gives cells {:g} wide, outside {:g} to {:g}; use other units",
                         axis.spacing(), narrowest, 1 / narrowest)};
  }
  return {};
}

std::optional<ValidationError> validate_widths(const std::string& key,
                                               const std::vector<int>& widths, const Axis& axis) {
  const std::int64_t total = std::accumulate(widths.begin(), widths.end(), std::int64_t{0});
  if (widths.empty() || total == axis.cells) return {};
  return ValidationError{
      key, fmt::format("must add up to the grid's {} cells, not {}", axis.cells, total)};
}

std::optional<ValidationError> validate_condition(const std::string& key,
                                                  const Boundary& condition) {
  if (condition.type != BoundaryType::robin && condition.alpha != 0)
    return ValidationError{key + ".alpha", R"(only a side with type = "robin" has an alpha)"};
  if (condition.type == BoundaryType::robin &&
      !(condition.alpha > 0 && std::isfinite(condition.alpha)))
    return must_be(key + ".alpha", "a number above 0", condition.alpha);
  return {};
}

std::optional<ValidationError> validate_value(const std::string& key, BoundaryType type,
                                              bool has_value) {
  if (type != BoundaryType::periodic || !has_value) return {};
  return ValidationError{key + ".value", "a periodic side has no value"};
}

// The axis has no area, so nothing can flow through it.
std::optional<ValidationError> validate_symmetry_axis(BoundaryType type, bool has_values_or_faces) {
  if (type == BoundaryType::neumann && !has_values_or_faces) return {};
  return ValidationError{
      "boundary.left",
      "is the axis, which takes no condition but no flow; leave it out, or start grid.x above 0"};
}

std::optional<ValidationError> validate_rings(const Boundaries& sides) {
  for (const Side side : edges) {
    if (sides[side].type == BoundaryType::periodic &&
        sides[opposite(side)].type != BoundaryType::periodic) {
      return ValidationError{
          type_key(side),
          fmt::format("is periodic, so boundary.{} must be periodic too", name(opposite(side)))};
    }
  }
  return {};
}

std::optional<ValidationError> validate_radius(const Grid& grid, const Boundaries& sides,
                                               Coordinates coordinates) {
  if (coordinates != Coordinates::axisymmetric) return {};
  if (grid.x.lower < 0) {
    return ValidationError{
        "grid.x", fmt::format("is the radius of an axisymmetric grid, so it cannot start at {}",
                              grid.x.lower)};
  }
  for (const Side side : {Side::left, Side::right}) {
    if (sides[side].type == BoundaryType::periodic)
      return ValidationError{type_key(side),
                             "the radius of an axisymmetric grid cannot be periodic"};
  }
  return {};
}

std::optional<ValidationError> validate_outline(const Outline& outline) {
  for (const auto& [key, term] :
       {std::pair{"equation.coefficient", outline.k},
        std::pair{"equation.coefficient_y", outline.k_y.value_or(outline.k)},
        std::pair{"equation.reaction", outline.c}}) {
    if (auto error = validate_not_negative(key, term.number)) return error;
  }
  if (!outline.k.is_field && outline.k.number == 0)
    return must_be("equation.coefficient", "a number above 0", 0);
  if (auto error = validate_radius(outline.grid, outline.boundaries, outline.coordinates))
    return error;
  for (const Side side : edges) {
    if (outline.goes_by_face[side] && outline.boundaries[side].type == BoundaryType::periodic)
      return ValidationError{type_key(side), "a periodic side has no parts"};
  }
  if (!has_symmetry_axis(outline.grid, outline.coordinates)) return {};
  return validate_symmetry_axis(outline.boundaries[Side::left].type,
                                outline.goes_by_face[Side::left]);
}

std::optional<ValidationError> validate_options(const SolverOptions& options) {
  if (auto error = validate_not_negative("solver.tolerance", options.tolerance)) return error;
  if (auto error = validate_not_negative("solver.absolute_tolerance", options.absolute_tolerance))
    return error;
  if (options.max_iterations && *options.max_iterations < 0)
    return must_be("solver.max_iterations", "0 or more",
                   static_cast<double>(*options.max_iterations));
  if (options.check_every && *options.check_every < 1)
    return must_be("solver.check_every", "1 or more", static_cast<double>(*options.check_every));
  if (options.omega && !(*options.omega > 0 && *options.omega < 2))
    return must_be("solver.omega", "between 0 and 2", *options.omega);
  return {};
}

}  // namespace halolab
