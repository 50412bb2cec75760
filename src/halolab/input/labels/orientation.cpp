#include "halolab/input/labels/orientation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>

#include "halolab/error.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/names.hpp"

namespace halolab::labels {
namespace {

using Lengths = std::vector<std::int64_t>;

Lengths squeezed(Lengths lengths) {
  std::erase(lengths, 1);
  return lengths;
}

// The grid's y is the vertical of a section. A y that comes last settles nothing by itself, since
// the first may be a vertical by a name that is not known here.
std::optional<AxisOrder> order_of(Direction slow, Direction fast) {
  if (slow == fast) return std::nullopt;
  if (slow == Direction::x || fast == Direction::vertical) return AxisOrder::xy;
  if (slow == Direction::unknown && fast == Direction::y) return std::nullopt;
  return AxisOrder::yx;
}

// The dimensions of an array that are to lie along the grid: those neither selected nor of
// length 1.
class FreeDimensions {
 public:
  FreeDimensions(const ArrayLabels& array, const Options& options)
      : array_(array),
        options_(options),
        selected_(selected_indices(array.dimensions, options.select)) {
    for (int n = 0; n < std::ssize(array.dimensions); ++n) {
      shape_.push_back(array.dimensions[n].length);
      if (selected_[n]) continue;
      shape_left_.push_back(shape_.back());
      if (shape_.back() != 1) positions_.push_back(n);
    }
    if (positions_.size() == 2) named_order_ = order_of(direction_of(slow()), direction_of(fast()));
  }

  AxisOrder order() const { return options_.axes.value_or(named_order_.value_or(AxisOrder::yx)); }

  void require_fit(Lengths wanted) const {
    if (order() == AxisOrder::xy) std::reverse(wanted.begin(), wanted.end());
    if (!shape_.empty() && squeezed(shape_left_) == squeezed(wanted)) return;
    const std::string left =
        shape_left_ == shape_ ? ""
                              : fmt::format(", or ({}) after select", fmt::join(shape_left_, ", "));
    throw Error(Fault::input, fmt::format("its shape is ({}){}, and the grid needs ({}){}",
                                          fmt::join(shape_, ", "), left, fmt::join(wanted, ", "),
                                          advice_on_fit(wanted)));
  }

  // `upward` is for a direction in which a depth runs backward.
  AxisMapping mapping(int cells, bool comes_first, bool upward) const {
    if (cells == 1) return {};
    const int position = comes_first ? positions_.front() : positions_.back();
    const Coordinate& coordinate = coordinate_of(array_.dimensions[position]);
    const bool downward = upward && coordinate.values.size() > 1 && counts_downward(coordinate);
    return {position, cells, descends(coordinate) != downward};
  }

  Lengths selected() const {
    Lengths indices;
    for (const auto& index : selected_) indices.push_back(index.value_or(0));
    return indices;
  }

  void describe(std::size_t wanted_rank, Remarks& remarks) const {
    for (int n = 0; n < std::ssize(selected_); ++n) {
      if (const auto& index = selected_[n]) {
        remarks.notes.push_back(fmt::format("taken at index {} of dimension {}", *index,
                                            key_for(array_.dimensions, n)));
      }
    }
    if (shape_left_.size() > wanted_rank) {
      remarks.notes.push_back(
          fmt::format("dimensions of length 1 dropped from ({})", fmt::join(shape_, ", ")));
    }
    if (positions_.size() == 2) describe_order(remarks);
  }

 private:
  const Dimension& slow() const { return array_.dimensions[positions_.front()]; }
  const Dimension& fast() const { return array_.dimensions[positions_.back()]; }
  std::string names() const {
    return fmt::format("its dimensions are ({}, {})", in_quotes(slow().name),
                       in_quotes(fast().name));
  }

  std::string advice_on_fit(const Lengths& wanted) const {
    if (positions_.size() > squeezed(wanted).size()) {
      const auto select = selection_leaving(array_.dimensions, options_.select, squeezed(wanted));
      return select ? "; pick an index along each further dimension, as in " + *select : "";
    }
    if (squeezed(shape_left_) != Lengths(wanted.rbegin(), wanted.rend())) return "";
    const std::string reason = options_.axes  ? ", as axes says"
                               : named_order_ ? ", as " + names()
                                              : "";
    const bool by_rows = order() == AxisOrder::yx;
    return fmt::format(", which is {}{}; if its first index runs along {}, give axes = \"{}\"",
                       by_rows ? "(ny, nx)" : "(nx, ny)", reason, by_rows ? 'x' : 'y',
                       by_rows ? "xy" : "yx");
  }

  void describe_order(Remarks& remarks) const {
    const std::optional<AxisOrder>& axes = options_.axes;
    if (axes && named_order_ && axes != named_order_) {
      remarks.notes.push_back(
          fmt::format("read as axes = \"{}\" says, although {}", name(*axes), names()));
    } else if (!axes && named_order_ == AxisOrder::xy) {
      remarks.notes.push_back("transposed, as " + names());
    }
    if (axes || named_order_ || slow().length != fast().length) return;
    if (array_.from_matlab) {
      remarks.warnings.emplace_back(
          "it is a square MATLAB array, and is read as A(x, y), as from ndgrid; give "
          "axes = \"xy\" if it is A(y, x), as from meshgrid, or axes = \"yx\" to confirm");
    } else if (has_name(slow()) || has_name(fast())) {
      remarks.warnings.push_back(names() +
                                 ", and the second is read along x; give axes = \"xy\" to read it "
                                 "along y, or axes = \"yx\" to confirm");
    }
  }

  const ArrayLabels& array_;
  const Options& options_;
  std::vector<std::optional<std::int64_t>> selected_;
  Lengths shape_;
  Lengths shape_left_;  // without what is selected
  std::vector<int> positions_;
  std::optional<AxisOrder> named_order_;
};

void describe_direction(const Dimension& dimension, bool reversed, bool upward, Remarks& remarks) {
  const Coordinate& coordinate = coordinate_of(dimension);
  if (reversed) {
    remarks.notes.push_back(fmt::format(
        "reversed along {}, {}", in_quotes(dimension.name),
        descends(coordinate) ? "whose coordinates descend" : "which counts downward from the top"));
  }
  if (const auto doubt = doubt_about_sign(coordinate); doubt && upward)
    remarks.warnings.push_back(*doubt);
}

}  // namespace

Orientation orient(const ArrayLabels& array, const Target& target, const Options& options,
                   Remarks& remarks) {
  const FreeDimensions free(array, options);
  Lengths wanted;
  for (const TargetAxis& each : target) wanted.push_back(each.axis.cells);
  free.require_fit(wanted);
  free.describe(target.size(), remarks);

  std::vector<PlacedDimension> placed;
  const auto lay_along = [&](const TargetAxis& axis, bool comes_first) {
    const bool upward = axis.name == 'y';
    const AxisMapping mapping = free.mapping(axis.axis.cells, comes_first, upward);
    if (mapping.dimension < 0) return mapping;
    placed.push_back({array.dimensions[mapping.dimension], axis, mapping.reversed});
    describe_direction(placed.back().dimension, mapping.reversed, upward, remarks);
    return mapping;
  };
  const bool x_first = free.order() == AxisOrder::xy;
  Orientation orientation{lay_along(target.back(), x_first), {}, free.selected()};
  if (target.size() > 1) orientation.y = lay_along(target.front(), !x_first);
  if (options.checks_coordinates) check_coordinates(placed, remarks);
  return orientation;
}

}  // namespace halolab::labels
