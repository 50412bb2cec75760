#include "placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "halolab/error.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab::bindings {
namespace {

bool is_split(const TileAxis& axis) { return axis.cells.size() != axis.whole.axis.cells; }

// The tile as a grid of its own. Its extent is not the user's to set, so none is suggested.
TileAxis on_its_own(const TileAxis& axis) {
  if (!is_split(axis)) return axis;
  const Axis& whole = axis.whole.axis;
  const auto [begin, end] = axis.cells;
  labels::TargetAxis own = axis.whole;
  own.axis = {end - begin, whole.edge(begin), whole.edge(end)};
  if (whole.is_graded())
    own.axis.edges.assign(whole.edges.begin() + begin, whole.edges.begin() + end + 1);
  own.has_default_extent = false;
  return {own, {0, end - begin}};
}

Placement placement_of(const Dimensions& dimensions, const std::vector<TileAxis>& tile,
                       const labels::Options& options, labels::Orientation& orientation) {
  labels::Target target(tile.size());
  std::transform(tile.begin(), tile.end(), target.begin(),
                 [](const TileAxis& axis) { return axis.whole; });
  labels::Remarks remarks;
  orientation = labels::orient({dimensions}, target, options, remarks);
  Placement placement{
      {}, std::vector<bool>(dimensions.size()), orientation.transposed(), remarks.warnings};
  for (const std::int64_t index : orientation.selected)
    placement.cuts.emplace_back(index, index + 1);
  const auto cut = [&](const labels::AxisMapping& mapping, const Range& cells) {
    if (mapping.dimension < 0) return;
    const Range indices = mapping.indices(cells);
    placement.cuts[mapping.dimension] = {indices.begin, indices.end};
    placement.reversed[mapping.dimension] = mapping.reversed;
  };
  cut(orientation.x, tile.back().cells);
  cut(orientation.y, tile.front().cells);
  return placement;
}

// The tile's slices of a backward array are the cells of the mirrored tile. Only coordinates that
// are the grid's own can show that this has not happened.
void require_right_tile(const Dimensions& dimensions, const labels::AxisMapping& mapping,
                        const TileAxis& axis) {
  if (!mapping.reversed || !is_split(axis)) return;
  const labels::Coordinate& coordinate = labels::coordinate_of(dimensions[mapping.dimension]);
  const Axis& grid = axis.whole.axis;
  const double sign = labels::counts_downward(coordinate) ? -1.0 : 1.0;
  const auto is_in_place = [&](int cell) {
    const double position = sign * coordinate.values[mapping.index(cell)];
    const int in_grid = axis.cells.begin + cell;
    return std::abs(position - grid.centre(in_grid)) <= 0.51 * grid.width(in_grid);
  };
  if (is_in_place(0) && is_in_place(mapping.length - 1)) return;
  throw Error(Fault::input,
              fmt::format("it runs backward along {}, and its coordinates are not those of this "
                          "rank's cells, {} from {:g} to {:g}; give the whole array, and each rank "
                          "will take its tile",
                          in_quotes(coordinate.name), axis.whole.name, grid.edge(axis.cells.begin),
                          grid.edge(axis.cells.end)));
}

// The dimensions that `select` leaves, without as many of length 1 as a plane can spare.
Dimensions plane_of(const Dimensions& dimensions, const labels::Options& options) {
  const auto selected = labels::selected_indices(dimensions, options.select);
  Dimensions left;
  for (std::size_t n = 0; n < dimensions.size(); ++n) {
    if (!selected[n]) left.push_back(dimensions[n]);
  }
  for (auto each = left.begin(); each != left.end() && left.size() > 2;)
    each = each->length == 1 ? left.erase(each) : each + 1;
  return left;
}

// The plane is laid on a square, so that its labels decide and not its lengths.
bool has_x_first(Dimensions plane, std::optional<labels::AxisOrder> axes) {
  plane[0].length = plane[1].length = 2;
  labels::Remarks ignored;
  return labels::orient({plane}, {{'y', {2}}, {'x', {2}}},
                        {.axes = axes, .checks_coordinates = false}, ignored)
      .transposed();
}

}  // namespace

Placement place(const Dimensions& dimensions, const std::vector<TileAxis>& tile,
                const labels::Options& options) {
  std::int64_t cells = 1;
  for (const TileAxis& axis : tile) cells *= axis.cells.size();
  std::int64_t elements = 1;
  for (const labels::Dimension& each : plane_of(dimensions, options)) elements *= each.length;
  labels::Orientation orientation;
  if (elements != cells) return placement_of(dimensions, tile, options, orientation);

  std::vector<TileAxis> alone(tile.size());
  std::transform(tile.begin(), tile.end(), alone.begin(), on_its_own);
  Placement placement = placement_of(dimensions, alone, options, orientation);
  require_right_tile(dimensions, orientation.x, tile.back());
  require_right_tile(dimensions, orientation.y, tile.front());
  return placement;
}

std::optional<std::pair<int, int>> cells_of(const Dimensions& dimensions,
                                            const labels::Options& options) {
  const Dimensions plane = plane_of(dimensions, options);
  if (plane.size() != 2) return std::nullopt;
  const auto slow = static_cast<int>(plane[0].length);
  const auto fast = static_cast<int>(plane[1].length);
  return has_x_first(plane, options.axes) ? std::pair(slow, fast) : std::pair(fast, slow);
}

}  // namespace halolab::bindings
