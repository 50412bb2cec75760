#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "halolab/input/labels/orientation.hpp"

// Where a rank's tile lies in a labelled array, which holds either the whole grid or just the tile.
namespace halolab::bindings {

using Dimensions = std::vector<labels::Dimension>;

struct TileAxis {
  labels::TargetAxis whole;
  Range cells;
};

struct Placement {
  // For each dimension: the indices from first to before second, and whether they run backward.
  std::vector<std::pair<std::int64_t, std::int64_t>> cuts;
  std::vector<bool> reversed;
  bool transposed = false;
  std::vector<std::string> warnings;
};

// `tile` is {y, x} for a field, and the one direction along it for a side.
Placement place(const Dimensions& dimensions, const std::vector<TileAxis>& tile,
                const labels::Options& options);

// The nx and ny of the grid that the array would fill, unless it is no plane.
std::optional<std::pair<int, int>> cells_of(const Dimensions& dimensions,
                                            const labels::Options& options);

}  // namespace halolab::bindings
