#include "halolab/input/labels/orientation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "halolab/error.hpp"
#include "halolab/input/labels/globe.hpp"
#include "halolab/input/labels/positions.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab::labels {
namespace {

double mean_step(const std::vector<double>& at) {
  return (at.back() - at.front()) / static_cast<double>(at.size() - 1);
}

// How far from its place a coordinate may be: a hundredth of a cell, and its own rounding.
double slack_of(const Coordinate& coordinate, double width) {
  return 0.01 * std::abs(width) + rounding_of(coordinate.values, coordinate.single_precision);
}

void require_even(const Coordinate& coordinate, char direction) {
  const std::vector<double>& at = coordinate.values;
  const double step = mean_step(at);
  const double slack = slack_of(coordinate, step);
  for (std::size_t n = 0; n < at.size(); ++n) {
    const double even = at.front() + static_cast<double>(n) * step;
    if (std::abs(at[n] - even) <= slack) continue;
    throw Error(Fault::input,
                fmt::format("its coordinates {} are unevenly spaced, and the grid's cells are "
                            "equal: element {} is {:g}, not {:g}; give them as grid.{}_edges, or "
                            "give coordinates = \"ignore\" to read them as equal cells",
                            in_quotes(coordinate.name), n, at[n], even, direction));
  }
}

// The coordinates are the cells' centres, or their edges if there is one more than there are cells.
std::optional<Axis> extent_of(const Coordinate& coordinate, int cells) {
  const std::vector<double>& at = coordinate.values;
  const double width = std::abs(mean_step(at));
  const auto surplus = std::ssize(at) - cells;
  if (width == 0 || surplus < 0 || surplus > 1) return std::nullopt;
  const double margin = surplus == 0 ? width / 2 : 0;
  const auto tidy = [width](double end) { return std::abs(end) < 1e-4 * width ? 0.0 : end; };
  return Axis{cells, tidy(std::min(at.front(), at.back()) - margin),
              tidy(std::max(at.front(), at.back()) + margin)};
}

Axis mirrored(const Axis& axis) { return {axis.cells, 0.0 - axis.upper, 0.0 - axis.lower}; }

// The extent that would put each coordinate inside its own cell, unless the grid does so already.
// A depth may be the grid's y with either sign.
std::optional<Axis> other_extent(const Coordinate& coordinate, const Axis& grid) {
  const std::optional<Axis> own = extent_of(coordinate, grid.cells);
  const double reach = grid.spacing() / 2 + slack_of(coordinate, mean_step(coordinate.values));
  const auto fits = [&](const Axis& axis) {
    return std::abs(axis.centre(0) - grid.centre(0)) <= reach &&
           std::abs(axis.centre(grid.cells - 1) - grid.centre(grid.cells - 1)) <= reach;
  };
  if (!own || fits(*own)) return std::nullopt;
  if (!counts_downward(coordinate)) return own;
  return fits(mirrored(*own)) ? std::nullopt : std::optional(mirrored(*own));
}

// As a user would give it for the grid's own cells.
std::string extent_text(const Axis& axis, const TargetAxis& target, int digits) {
  const double margin = target.on_faces ? axis.spacing() / 2 : 0.0;
  const auto tidy = [margin](double end) { return std::abs(end) < 1e-4 * margin ? 0.0 : end; };
  return fmt::format("[{:.{}g}, {:.{}g}]", tidy(axis.lower + margin), digits,
                     tidy(axis.upper - margin), digits);
}

// On graded cells and on a sphere, data from another place would meet the wrong metric. Data on
// the edges of equal cells would be shifted by half a cell.
void require_in_cells(const Coordinate& coordinate, const PlacedDimension& placed) {
  const TargetAxis& target = placed.target;
  const Axis& axis = target.axis;
  const std::vector<double>& at = coordinate.values;
  const auto surplus = std::ssize(at) - axis.cells;
  if (surplus < 0 || surplus > 1) return;
  const double sign = target.name == 'y' && counts_downward(coordinate) ? -1.0 : 1.0;
  for (int cell = 0; cell < axis.cells; ++cell) {
    const int n = placed.reversed ? axis.cells - 1 - cell : cell;
    const double position = sign * (at[n] + at[n + surplus]) / 2;
    double miss = position - axis.centre(cell);
    if (target.is_longitude()) miss = std::remainder(miss, full_circle);
    const double width = axis.width(cell);
    const double beyond_slack = std::abs(miss) - slack_of(coordinate, width);
    if (beyond_slack <= width / (axis.is_graded() ? 2 : 4)) continue;
    const std::string place =
        beyond_slack <= width / 2
            ? fmt::format("near {:g}", axis.centre(cell))
            : fmt::format("from {:g} to {:g}", axis.edge(cell), axis.edge(cell + 1));
    throw Error(
        Fault::input,
        fmt::format("its coordinates {0} lie elsewhere than the grid's {1}: element {2} is at {3} "
                    "= {4:g}, not {5}; take grid.{3}_edges from the data, or give "
                    "coordinates = \"ignore\" to lay it on the grid as it is",
                    in_quotes(coordinate.name), target.on_faces ? "faces" : "cells", n, target.name,
                    position, place));
  }
}

// Its first index may stand for either end.
[[noreturn]] void refuse_unknown_direction(char direction) {
  throw Error(
      Fault::input,
      fmt::format("it has no coordinates along {0}, so it may run like grid.{0}_edges, which "
                  "was reversed, or like the grid; give it coordinates, or put the {1} "
                  "first and give coordinates = \"ignore\"",
                  direction, direction == 'x' ? "left column" : "bottom row"));
}

// Several positions, or those of a curved grid, do not settle the direction, but put it in doubt.
void doubt_stored_order(const PlacedDimension& placed, Remarks& remarks) {
  const Direction along = placed.target.name == 'x' ? Direction::x : Direction::y;
  for (const Coordinate& other : placed.dimension.auxiliary) {
    if (direction_of_auxiliary(other) != along || !descends(other)) continue;
    remarks.warnings.push_back(fmt::format(
        "it is read along {0} as it is stored, although {1} descends; give {0} coordinates of its "
        "own, or coordinates = \"ignore\" to confirm",
        in_quotes(placed.dimension.name), in_quotes(other.name)));
    return;
  }
}

}  // namespace

void check_coordinates(const std::vector<PlacedDimension>& placed, Remarks& remarks) {
  std::vector<std::string> wanted_keys;
  for (const PlacedDimension& each : placed) {
    const TargetAxis& target = each.target;
    Coordinate coordinate = coordinate_of(each.dimension);
    if (coordinate.values.empty() && target.was_reversed) refuse_unknown_direction(target.name);
    if (coordinate.values.empty()) doubt_stored_order(each, remarks);
    if (coordinate.values.size() < 2) continue;
    if (target.is_longitude()) unwrap_longitudes(coordinate.values);
    if (!target.axis.is_graded()) require_even(coordinate, target.name);
    if (target.axis.is_graded() || target.in_degrees) {
      require_in_cells(coordinate, each);
      continue;
    }
    const std::optional<Axis> extent = other_extent(coordinate, target.axis);
    if (!extent) continue;
    const std::string ends = extent_text(*extent, target, coordinate.single_precision ? 7 : 12);
    if (target.has_default_extent) {
      wanted_keys.push_back(fmt::format("grid.{} = {}", target.name, ends));
    } else if (target.name == 'x' && nearly_circles_globe(*extent) &&
               nearly_circles_globe(target.axis)) {
      remarks.warnings.push_back(fmt::format(
          "its longitudes {} span {}, and are laid on grid.{} = {}; give that key their extent, or "
          "coordinates = \"ignore\"",
          in_quotes(coordinate.name), ends, target.name, extent_text(target.axis, target, 6)));
    } else {
      // An extent that was chosen may well have other units, or another origin.
      remarks.notes.push_back(fmt::format("{} spans {}, and is laid on grid.{} = {}",
                                          in_quotes(coordinate.name), ends, target.name,
                                          extent_text(target.axis, target, 6)));
    }
  }
  if (wanted_keys.empty()) return;
  remarks.warnings.push_back(
      fmt::format("its coordinates span another extent than the default of 0 to 1, on which it is "
                  "solved; give {} to match them, or coordinates = \"ignore\"",
                  fmt::join(wanted_keys, " and ")));
}

}  // namespace halolab::labels
