#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "halolab/input/labels/remarks.hpp"
#include "halolab/input/labels/selection.hpp"
#include "halolab/mesh/grid.hpp"

namespace halolab::labels {

// The order of an array's dimensions, the slowest first.
enum class AxisOrder { yx, xy };

constexpr auto names(AxisOrder) { return std::array{"yx", "xy"}; }

// What the user says of an array, beside its own labels.
struct Options {
  std::optional<AxisOrder> axes{};  // empty leaves it to the labels
  Selection select{};
  bool checks_coordinates = true;  // their spacing and extent; their direction always counts

  bool operator==(const Options&) const = default;
};

struct ArrayLabels {
  std::vector<Dimension> dimensions;  // the slowest first
  bool from_matlab = false;
};

// One direction of the cells that an array is to fill.
struct TargetAxis {
  char name = 'x';
  Axis axis;
  bool has_default_extent = false;  // the input does not give it
  bool in_degrees = false;          // of a sphere
  bool was_reversed = false;        // from a dataset whose positions run the other way
  bool on_faces = false;            // the axis has a cell around each of the grid's edges

  bool is_longitude() const { return in_degrees && name == 'x'; }
};

// {y, x} for a field, and the one direction along it for a side.
using Target = std::vector<TargetAxis>;

// Where one direction of the grid lies in an array.
struct AxisMapping {
  int dimension = -1;  // none for a direction of one cell
  int length = 1;
  bool reversed = false;

  // From the grid's indices to the array's, and equally back.
  int index(int cell) const { return reversed ? length - 1 - cell : cell; }
  Range indices(const Range& cells) const {
    return reversed ? Range{length - cells.end, length - cells.begin} : cells;
  }
};

// How an array lies on the grid. The values of a side count as one row.
struct Orientation {
  AxisMapping x;
  AxisMapping y;
  std::vector<std::int64_t> selected;  // an index for each dimension, which is 0 along x and y

  // Whether y varies fastest in the array.
  bool transposed() const { return x.dimension < y.dimension; }
};

// Adds what that does to the array, and any doubts, to `remarks`. Throws if the array does not fit
// the target. No message names the array.
Orientation orient(const ArrayLabels& array, const Target& target, const Options& options,
                   Remarks& remarks);

// A dimension, and the direction of the grid that it runs along.
struct PlacedDimension {
  const Dimension& dimension;
  const TargetAxis& target;
  bool reversed;
};

// Throws if any do not suit the grid's cells. Where those are equal and not on a sphere, another
// extent gets only a remark.
void check_coordinates(const std::vector<PlacedDimension>& placed, Remarks& remarks);

}  // namespace halolab::labels
