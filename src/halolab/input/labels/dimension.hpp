#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halolab::labels {

// A variable that gives the positions along one dimension. An absent attribute is empty.
struct Coordinate {
  std::string name{};
  std::vector<double> values{};  // unpacked; none unless they are numbers
  bool single_precision = false;
  std::string axis{};
  std::string standard_name{};
  std::string units{};
  std::string positive{};
  bool is_slice = false;  // of a variable that has further dimensions
};

struct Dimension {
  std::string name{};  // empty if it has none
  std::int64_t length = 1;
  Coordinate coordinate{};
  std::vector<Coordinate> auxiliary{};  // the array's other coordinates along this dimension
};

enum class Direction { unknown, x, y, vertical };

// The dimension's own coordinate. If that has no values, it is the one auxiliary coordinate that
// gives positions along this dimension alone, where there is exactly one.
const Coordinate& coordinate_of(const Dimension& dimension);
// Unknown unless its values can be the positions of the cells.
Direction direction_of_auxiliary(const Coordinate& coordinate);

// By chapter 4 of the CF conventions, and failing that by name.
Direction direction_of(const Dimension& dimension);

// Whether its values go down from the first to the last.
bool descends(const Coordinate& coordinate);
// Whether it grows downward, as a depth or a pressure does.
bool counts_downward(const Coordinate& coordinate);
// Why the writer may have meant it to grow downward after all.
std::optional<std::string> doubt_about_sign(const Coordinate& coordinate);

// Whether it is a name of the writer's own, and not one that a library made up.
bool has_name(const Dimension& dimension);

// Knows spellings in any letter case: "hPa", "decibars", "mm_Hg", "100 Pa" or "N m-2".
bool is_pressure_unit(std::string_view units);

}  // namespace halolab::labels
