#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "halolab/input/labels/dimension.hpp"

// Picking a time or a level from an array that has more dimensions than the grid.
namespace halolab::labels {

// From a dimension's name or position to an index along it. A negative one counts from the end.
using Selection = std::map<std::string, std::int64_t>;

// For each dimension, the index that is selected, if one is. Throws unless each key of `select`
// names a dimension of its own, and an index that this has.
std::vector<std::optional<std::int64_t>> selected_indices(const std::vector<Dimension>& dimensions,
                                                          const Selection& select);

// Its name, or else its position, as a key in TOML.
std::string key_for(const std::vector<Dimension>& dimensions, int position);

// A `select` that would leave only dimensions of these lengths, in either order, if any would.
std::optional<std::string> selection_leaving(const std::vector<Dimension>& dimensions,
                                             const Selection& so_far,
                                             const std::vector<std::int64_t>& lengths);

}  // namespace halolab::labels
