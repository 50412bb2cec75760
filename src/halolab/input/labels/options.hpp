#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace halolab::labels {

// The order of an array's dimensions, the slowest first.
enum class AxisOrder { yx, xy };

constexpr auto names(AxisOrder) { return std::array{"yx", "xy"}; }

// From a dimension's name or position to an index along it. A negative one counts from the end.
using Selection = std::map<std::string, std::int64_t>;

// What the user says of an array, beside its own labels.
struct Options {
  std::optional<AxisOrder> axes{};  // empty leaves it to the labels
  Selection select{};
  bool checks_coordinates = true;  // their spacing and extent; their direction always counts

  bool operator==(const Options&) const = default;
};

}  // namespace halolab::labels
