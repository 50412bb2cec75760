#include "halolab/input/labels/orientation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "halolab/error.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab::labels {
namespace {

double mean_step(const std::vector<double>& at) {
  return (at.back() - at.front()) / static_cast<double>(at.size() - 1);
}

// How far from its place a coordinate may be: a hundredth of a cell, and its own rounding.
double slack_of(const Coordinate& coordinate) {
  const std::vector<double>& at = coordinate.values;
  const double epsilon = coordinate.single_precision ? std::numeric_limits<float>::epsilon()
                                                     : std::numeric_limits<double>::epsilon();
  return 0.01 * std::abs(mean_step(at)) +
         2 * epsilon * std::max(std::abs(at.front()), std::abs(at.back()));
}

void require_even(const Coordinate& coordinate) {
  const std::vector<double>& at = coordinate.values;
  const double step = mean_step(at);
  const double slack = slack_of(coordinate);
  for (std::size_t n = 0; n < at.size(); ++n) {
    const double even = at.front() + static_cast<double>(n) * step;
    if (std::abs(at[n] - even) <= slack) continue;
    throw Error(Fault::input,
                fmt::format("its coordinates {} are unevenly spaced, and the grid's cells are "
                            "equal: element {} is {:g}, not {:g}; interpolate the data, or give "
                            "coordinates = \"ignore\" to read them as equal cells",
                            in_quotes(coordinate.name), n, at[n], even));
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
std::optional<Axis> other_extent(const PlacedDimension& placed) {
  const Coordinate& coordinate = coordinate_of(placed.dimension);
  const Axis& grid = placed.target.axis;
  const std::optional<Axis> own = extent_of(coordinate, grid.cells);
  const auto fits = [&, reach = grid.spacing() / 2 + slack_of(coordinate)](const Axis& axis) {
    return std::abs(axis.centre(0) - grid.centre(0)) <= reach &&
           std::abs(axis.centre(grid.cells - 1) - grid.centre(grid.cells - 1)) <= reach;
  };
  if (!own || fits(*own)) return std::nullopt;
  if (!counts_downward(coordinate)) return own;
  return fits(mirrored(*own)) ? std::nullopt : std::optional(mirrored(*own));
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
    const Coordinate& coordinate = coordinate_of(each.dimension);
    if (coordinate.values.empty()) doubt_stored_order(each, remarks);
    if (coordinate.values.size() < 2) continue;
    require_even(coordinate);
    const std::optional<Axis> extent = other_extent(each);
    if (!extent) continue;
    const std::string ends =
        fmt::format("[{:.{}g}, {:.{}g}]", extent->lower, coordinate.single_precision ? 7 : 12,
                    extent->upper, coordinate.single_precision ? 7 : 12);
    const auto& [name, axis, has_default_extent] = each.target;
    if (has_default_extent) {
      wanted_keys.push_back(fmt::format("grid.{} = {}", name, ends));
    } else {
      // An extent that was chosen may well have other units, or another origin.
      remarks.notes.push_back(fmt::format("{} spans {}, and is laid on grid.{} = [{:g}, {:g}]",
                                          in_quotes(coordinate.name), ends, name, axis.lower,
                                          axis.upper));
    }
  }
  if (wanted_keys.empty()) return;
  remarks.warnings.push_back(
      fmt::format("its coordinates span another extent than the default of 0 to 1, on which it is "
                  "solved; give {} to match them, or coordinates = \"ignore\"",
                  fmt::join(wanted_keys, " and ")));
}

}  // namespace halolab::labels
