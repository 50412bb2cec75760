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

std::optional<ValidationError> validate_cell_width(const std::string& key, double width) {
  constexpr double narrowest = 1e-100;  // the operator divides by its square
  if (width >= narrowest && width <= 1 / narrowest) return {};
  return ValidationError{
      key, fmt::format("gives cells {:g} wide, outside {:g} to {:g}; use other units", width,
                       narrowest, 1 / narrowest)};
}

std::optional<ValidationError> validate_edges(const std::string& key, const Axis& axis) {
  constexpr double most_grading = 1e12;  // beyond which an edge has too few digits for its cell
  const std::vector<double>& all = axis.edges;
  if (auto error = validate_graded_cells(key, axis.cells)) return error;
  if (std::ssize(all) != axis.cells + 1)
    return ValidationError{
        key, wrong_count_of_edges(std::ssize(all), axis.cells, /*may_be_centres=*/false)};
  for (int n = 0; n <= axis.cells; ++n) {
    if (!std::isfinite(all[n]))
      return ValidationError{key, fmt::format("must be finite, but edge {} is {}", n, all[n])};
    if (n == 0 || all[n - 1] < all[n]) continue;
    return ValidationError{key, fmt::format("must ascend, but edge {} is {} and edge {} is {}",
                                            n - 1, all[n - 1], n, all[n])};
  }
  if (all.front() != axis.lower || all.back() != axis.upper)
    return ValidationError{key, "must have edges that reach from its lower end to its upper"};
  if (axis.widest() <= most_grading * axis.narrowest()) return {};
  return ValidationError{key, fmt::format("gives cells from {:g} to {:g} wide, but their widths "
                                          "can vary at most {:g}-fold",
                                          axis.narrowest(), axis.widest(), most_grading)};
}

std::optional<ValidationError> validate_revolution(const Grid& grid, const AxisKeys& keys,
                                                   const Boundaries& sides) {
  if (grid.x.lower < 0) {
    return ValidationError{
        keys.x, fmt::format("is the radius of an axisymmetric grid, so it cannot start at {}",
                            grid.x.lower)};
  }
  for (const Side side : {Side::left, Side::right}) {
    if (sides[side].type == BoundaryType::periodic)
      return ValidationError{type_key(side),
                             "the radius of an axisymmetric grid cannot be periodic"};
  }
  return {};
}

std::optional<ValidationError> validate_sphere(const Grid& grid, const AxisKeys& keys,
                                               const Boundaries& sides, double radius) {
  if (!(radius > 0 && std::isfinite(radius)))
    return must_be("grid.radius", "a number above 0", radius);
  for (const int edge : {0, grid.y.cells}) {
    if (std::abs(grid.y.edge(edge)) <= pole_latitude + rounding_of_degrees) continue;
    return ValidationError{keys.y,
                           fmt::format("is the latitude in degrees, from -90 to 90, but edge {} "
                                       "lies beyond a pole, at {}",
                                       edge, grid.y.edge(edge))};
  }
  // Such a row would have no face to the others.
  if (std::min(pole_latitude + grid.y.edge(1), pole_latitude - grid.y.edge(grid.y.cells - 1)) <=
      2 * rounding_of_degrees) {
    return ValidationError{keys.y,
                           fmt::format("has a whole row within {:g} degrees of a pole, which is no "
                                       "more than rounding; make that row wider",
                                       2 * rounding_of_degrees)};
  }
  if (grid.x.upper - grid.x.lower > full_circle + rounding_of_degrees) {
    return ValidationError{
        keys.x, fmt::format("is the longitude in degrees, and can span at most 360, not {} to {}",
                            grid.x.lower, grid.x.upper)};
  }
  for (const Side side : {Side::bottom, Side::top}) {
    if (sides[side].type == BoundaryType::periodic)
      return ValidationError{type_key(side), "the latitude cannot be periodic"};
  }
  const double unit = unit_length(Coordinates::spherical, radius);
  for (const double width : {grid.x.spacing(), grid.y.spacing()}) {
    if (auto error = validate_cell_width("grid.radius", unit * width)) return error;
  }
  return {};
}

// A k of 1 is the default, which cannot be told from none.
std::optional<ValidationError> validate_one_k_each_way(const Outline& outline) {
  if (outline.k_on_faces.x && (outline.k.is_field || outline.k.number != 1)) {
    return ValidationError{"equation.face_coefficient_x",
                           "takes the place of equation.coefficient, so give only one of them. The "
                           "cells' k along y alone is coefficient_y"};
  }
  if (outline.k_on_faces.y && outline.k_y) {
    return ValidationError{"equation.face_coefficient_y",
                           "takes the place of equation.coefficient_y, so give only one of them"};
  }
  return {};
}

}  // namespace

std::string axis_key(Along along, bool by_edges) {
  return fmt::format("grid.{}{}", name(along), by_edges ? "_edges" : "");
}

std::string wrong_count_of_edges(std::ptrdiff_t given, int cells, bool may_be_centres) {
  return fmt::format("must have {} edges{} for {} cells, not {}", cells + 1,
                     may_be_centres ? fmt::format(" or {} centres", cells) : "", cells, given);
}

std::optional<ValidationError> validate_graded_cells(const std::string& key, int cells) {
  if (cells <= max_graded_cells) return {};
  return ValidationError{
      key, fmt::format("can grade at most {} cells, not {}", max_graded_cells, cells)};
}

std::optional<ValidationError> validate_axis(const std::string& key, const Axis& axis) {
  if (axis.cells < 1 || axis.cells > max_cells_per_axis)
    return must_be("grid.cells", fmt::format("from 1 to {}", max_cells_per_axis), axis.cells);
  if (axis.is_graded()) {
    if (auto error = validate_edges(key, axis)) return error;
  }
  if (!(axis.lower < axis.upper))
    return ValidationError{
        key, fmt::format("must go from low to high, not {} to {}", axis.lower, axis.upper)};
  return validate_cell_width(key, axis.spacing());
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

// Nothing can flow through it.
std::optional<ValidationError> validate_side_without_area(Side side, BoundaryType type,
                                                          bool has_values_or_faces) {
  if (type == BoundaryType::neumann && !has_values_or_faces) return {};
  const bool is_axis = side == Side::left;
  return ValidationError{
      fmt::format("boundary.{}", name(side)),
      fmt::format("is {}, which takes no condition but no flow; leave it out, or {}",
                  is_axis ? "the axis" : "a pole",
                  is_axis ? "start grid.x above 0" : "end the latitudes short of it")};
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

std::optional<ValidationError> validate_coordinates(const Grid& grid, const AxisKeys& keys,
                                                    const Boundaries& sides,
                                                    Coordinates coordinates, double radius) {
  if (coordinates == Coordinates::spherical) return validate_sphere(grid, keys, sides, radius);
  if (radius != 1)
    return ValidationError{"grid.radius", R"(only a grid with geometry = "spherical" has one)"};
  if (coordinates == Coordinates::axisymmetric) return validate_revolution(grid, keys, sides);
  return {};
}

std::optional<ValidationError> validate_outline(const Outline& outline) {
  if (auto error = validate_one_k_each_way(outline)) return error;
  for (const auto& [key, term] :
       {outline.k_along(Along::x), outline.k_along(Along::y), std::pair{"reaction", outline.c}}) {
    if (auto error = validate_not_negative(std::string("equation.") + key, term.number))
      return error;
  }
  if (!outline.k.is_field && outline.k.number == 0)
    return must_be("equation.coefficient", "a number above 0", 0);
  const Boundaries& sides = outline.boundaries;
  const AxisKeys keys{axis_key(Along::x, outline.grid.x.is_graded()),
                      axis_key(Along::y, outline.grid.y.is_graded())};
  if (auto error =
          validate_coordinates(outline.grid, keys, sides, outline.coordinates, outline.radius))
    return error;
  for (const Side side : edges) {
    if (outline.goes_by_face[side] && sides[side].type == BoundaryType::periodic)
      return ValidationError{type_key(side), "a periodic side has no parts"};
    if (!has_no_area(outline.grid, outline.coordinates, side)) continue;
    if (auto error = validate_side_without_area(side, sides[side].type, outline.goes_by_face[side]))
      return error;
  }
  return {};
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
