#include "halolab/input/labels/dimension.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <iterator>
#include <set>
#include <sstream>

#include "halolab/input/spelling.hpp"

namespace halolab::labels {
namespace {

std::vector<std::string> words_of(const std::string& name) {
  std::string letters = normalised(name);
  std::replace_if(
      letters.begin(), letters.end(), [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
  std::istringstream words(letters);
  return {std::istream_iterator<std::string>(words), {}};
}

bool has_word(const std::string& name, const std::set<std::string>& wanted) {
  const std::vector<std::string> words = words_of(name);
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return wanted.contains(word); });
}

Direction direction_of_word(const std::string& word) {
  using Words = std::set<std::string>;
  static const Words xs{"x",         "nx",   "xc",      "xt",   "xh",    "xq",   "xu",
                        "xi",        "xdim", "lon",     "lons", "nlon",  "rlon", "long",
                        "longitude", "east", "easting", "col",  "column"};
  static const Words ys{"y",    "ny",       "yc",    "yt",       "yh",   "yq",
                        "yu",   "yv",       "ydim",  "lat",      "lats", "nlat",
                        "rlat", "latitude", "north", "northing", "row"};
  static const Words zs{"z", "nz", "zt", "depth", "height", "altitude", "lev", "level", "plev"};
  if (xs.contains(word)) return Direction::x;
  if (ys.contains(word)) return Direction::y;
  return zs.contains(word) ? Direction::vertical : Direction::unknown;
}

// Any word of a name counts, as in "x_edges", "projection_x_coordinate" or "degrees_east".
Direction direction_in(const std::string& name) {
  for (const std::string& word : words_of(name)) {
    if (const Direction found = direction_of_word(word); found != Direction::unknown) return found;
  }
  return Direction::unknown;
}

Direction direction_of_units(const std::string& units) {
  std::string unit = normalised(units);
  std::erase(unit, '_');
  if (unit == "degreee" || unit == "degreese") return Direction::x;
  if (unit == "degreen" || unit == "degreesn") return Direction::y;
  return direction_in(units);
}

// A logarithm of pressure is defined so that it grows upward.
bool is_downward_standard_name(const std::string& name) {
  return (has_word(name, {"depth", "pressure"}) && !has_word(name, {"ln"})) ||
         normalised(name) == "atmosphere_sigma_coordinate";
}

bool is_parametric_vertical(const std::string& standard_name) {
  const std::string name = normalised(standard_name);
  return name.starts_with("atmosphere_")
             ? name.ends_with("_coordinate")
             : name.starts_with("ocean_") && has_word(name, {"coordinate"});
}

bool states_sign(const Coordinate& coordinate) {
  const std::string positive = normalised(coordinate.positive);
  return positive == "up" || positive == "down";
}

Direction direction_by_attributes(const Coordinate& coordinate) {
  if (const Direction found = direction_in(coordinate.axis); found != Direction::unknown)
    return found;
  if (states_sign(coordinate) || counts_downward(coordinate) ||
      is_parametric_vertical(coordinate.standard_name))
    return Direction::vertical;
  const Direction found = direction_in(coordinate.standard_name);
  return found != Direction::unknown ? found : direction_of_units(coordinate.units);
}

}  // namespace

// Other variables are listed as coordinates too, such as the depth of the sea floor at each
// station. So a name must be a direction as a whole, and no name makes a vertical.
Direction direction_of_auxiliary(const Coordinate& coordinate) {
  const std::vector<double>& at = coordinate.values;
  const bool is_monotonic =
      std::adjacent_find(at.begin(), at.end(), std::less_equal{}) == at.end() ||
      std::adjacent_find(at.begin(), at.end(), std::greater_equal{}) == at.end();
  if (at.empty() || !is_monotonic || has_word(coordinate.standard_name, {"floor", "surface"}))
    return Direction::unknown;
  if (const Direction found = direction_by_attributes(coordinate); found != Direction::unknown)
    return found;
  const Direction named = direction_of_word(normalised(coordinate.name));
  return named == Direction::vertical ? Direction::unknown : named;
}

const Coordinate& coordinate_of(const Dimension& dimension) {
  const auto is_position = [](const Coordinate& each) {
    return !each.is_slice && direction_of_auxiliary(each) != Direction::unknown;
  };
  const std::vector<Coordinate>& others = dimension.auxiliary;
  if (!dimension.coordinate.values.empty() ||
      std::count_if(others.begin(), others.end(), is_position) != 1)
    return dimension.coordinate;
  return *std::find_if(others.begin(), others.end(), is_position);
}

Direction direction_of(const Dimension& dimension) {
  const Coordinate& coordinate = coordinate_of(dimension);
  if (normalised(coordinate.axis) == "t") return Direction::unknown;
  Direction found = direction_by_attributes(coordinate);
  if (found == Direction::unknown) found = direction_in(dimension.name);
  return found != Direction::unknown ? found : direction_in(coordinate.name);
}

// Longitudes that wrap around end below their start too, but their first step is upward.
bool descends(const Coordinate& coordinate) {
  const std::vector<double>& at = coordinate.values;
  return at.size() > 1 && at[1] <= at[0] && at.back() < at[0];
}

bool counts_downward(const Coordinate& coordinate) {
  if (states_sign(coordinate)) return normalised(coordinate.positive) == "down";
  return is_pressure_unit(coordinate.units) || is_downward_standard_name(coordinate.standard_name);
}

std::optional<std::string> doubt_about_sign(const Coordinate& coordinate) {
  const std::vector<double>& values = coordinate.values;
  if (values.empty() || counts_downward(coordinate)) return std::nullopt;
  if (states_sign(coordinate)) {
    if (!is_downward_standard_name(coordinate.standard_name)) return std::nullopt;
    return fmt::format(
        "its coordinates {} are read as growing upward, as positive = \"up\" says, although their "
        "standard_name is {}",
        in_quotes(coordinate.name), in_quotes(coordinate.standard_name));
  }
  if (!has_word(coordinate.name, {"depth", "pressure", "pres", "plev"}) ||
      *std::max_element(values.begin(), values.end()) <= 0)
    return std::nullopt;
  return fmt::format(
      "its coordinates {} are read as growing upward, since no attribute says otherwise; give them "
      "positive = \"down\", or \"up\" to confirm",
      in_quotes(coordinate.name));
}

bool has_name(const Dimension& dimension) {
  const std::string& name = dimension.name;
  return !name.empty() && !name.starts_with("dim_") && !name.starts_with("phony_dim_");
}

}  // namespace halolab::labels
