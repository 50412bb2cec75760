#include "halolab/input/labels/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "halolab/error.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab::labels {
namespace {

int position_of(const std::vector<Dimension>& dimensions, const std::string& key) {
  std::vector<std::string> keys;
  for (int n = 0; n < std::ssize(dimensions); ++n) {
    const Dimension& dimension = dimensions[n];
    const bool is_its_name = key == dimension.name || key == dimension.coordinate.name;
    if ((is_its_name && !key.empty()) || key == std::to_string(n)) return n;
    keys.push_back(key_for(dimensions, n));
  }
  throw Error(Fault::input, fmt::format("select names {}, and it has no such dimension; {}",
                                        in_quotes(key), suggestion(key, keys)));
}

// A map is likelier to be wanted than a section, and either more than a series in time.
int claim_to_stay(const Dimension& dimension) {
  const Direction direction = direction_of(dimension);
  return direction == Direction::unknown ? 0 : direction == Direction::vertical ? 1 : 2;
}

}  // namespace

std::vector<std::optional<std::int64_t>> selected_indices(const std::vector<Dimension>& dimensions,
                                                          const Selection& select) {
  std::vector<std::optional<std::int64_t>> indices(dimensions.size());
  for (const auto& [key, index] : select) {
    const int position = position_of(dimensions, key);
    const std::int64_t length = dimensions[position].length;
    if (indices[position]) {
      throw Error(Fault::input, fmt::format("select names its dimension {} twice; keep one",
                                            key_for(dimensions, position)));
    }
    if (index < -length || index >= length) {
      throw Error(Fault::input,
                  fmt::format("select asks for index {} of {}, which has {} values; give one from "
                              "0 to {}, or from -1 to {} to count from the end",
                              index, in_quotes(key), length, length - 1, -length));
    }
    indices[position] = index < 0 ? length + index : index;
  }
  return indices;
}

std::string key_for(const std::vector<Dimension>& dimensions, int position) {
  const std::string& name = dimensions[position].name;
  const auto is_namesake = [&name](const Dimension& other) { return other.name == name; };
  if (!has_name(dimensions[position]) ||
      std::count_if(dimensions.begin(), dimensions.end(), is_namesake) > 1)
    return std::to_string(position);
  const auto is_bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return std::all_of(name.begin(), name.end(), is_bare) ? name : as_toml_string(name);
}

std::optional<std::string> selection_leaving(const std::vector<Dimension>& dimensions,
                                             const Selection& so_far,
                                             const std::vector<std::int64_t>& lengths) {
  const auto indices = selected_indices(dimensions, so_far);
  std::vector<bool> stays(dimensions.size());
  for (const std::int64_t length : lengths) {
    int best = -1;
    for (int n = 0; n < std::ssize(dimensions); ++n) {
      if (indices[n] || stays[n] || dimensions[n].length != length) continue;
      if (best < 0 || claim_to_stay(dimensions[n]) >= claim_to_stay(dimensions[best])) best = n;
    }
    if (best < 0) return std::nullopt;
    stays[best] = true;
  }
  std::vector<std::string> items;
  for (int n = 0; n < std::ssize(dimensions); ++n) {
    if (dimensions[n].length == 0) return std::nullopt;
    if (stays[n] || dimensions[n].length == 1) continue;
    items.push_back(fmt::format("{} = {}", key_for(dimensions, n), indices[n].value_or(0)));
  }
  return fmt::format("select = {{ {} }}", fmt::join(items, ", "));
}

}  // namespace halolab::labels
