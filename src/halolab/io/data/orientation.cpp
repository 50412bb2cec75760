#include "halolab/io/data/orientation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/io/data/dimension.hpp"
#include "halolab/io/hdf5_attributes.hpp"

namespace halolab::io {
namespace {

hdf5::Shape squeezed(hdf5::Shape shape) {
  std::erase(shape, hsize_t{1});
  return shape;
}

std::vector<int> long_dimensions(const hdf5::Shape& shape) {
  std::vector<int> found;
  for (int n = 0; n < static_cast<int>(shape.size()); ++n) {
    if (shape[n] != 1) found.push_back(n);
  }
  return found;
}

// The two long dimensions of a dataset, in the order in which they are stored.
struct Plane {
  Dimension slow;
  Dimension fast;

  // The grid's y is the vertical of a section. A y that comes last settles nothing by itself, since
  // the first may be a vertical by a name that is not known here.
  std::optional<AxisOrder> named_order() const {
    if (slow.along() == fast.along()) return std::nullopt;
    if (slow.along() == Dimension::Along::x || fast.along() == Dimension::Along::z)
      return AxisOrder::xy;
    if (slow.along() == Dimension::Along::unknown && fast.along() == Dimension::Along::y)
      return std::nullopt;
    return AxisOrder::yx;
  }
  // Not counting the names that libraries make up.
  bool has_names() const {
    const auto is_named = [](const std::string& name) {
      return !name.empty() && !name.starts_with("dim_") && !name.starts_with("phony_dim_");
    };
    return is_named(slow.name()) || is_named(fast.name());
  }
  std::string names() const {
    return fmt::format("its dimensions are ({}, {})", in_quotes(slow.name()),
                       in_quotes(fast.name()));
  }
};

std::optional<Plane> plane_of(const hdf5::Dataset& dataset) {
  const std::vector<int> kept = long_dimensions(hdf5::shape_of(dataset));
  if (kept.size() != 2) return std::nullopt;
  return Plane{{dataset, kept[0]}, {dataset, kept[1]}};
}

// `reason` is what gave the order, if anything did.
void require_fit(const hdf5::Shape& shape, hdf5::Shape wanted, AxisOrder order,
                 const std::string& reason) {
  if (order == AxisOrder::xy) std::reverse(wanted.begin(), wanted.end());
  if (!shape.empty() && squeezed(shape) == squeezed(wanted)) return;
  std::string message = fmt::format("its shape is ({}), and the grid needs ({})",
                                    fmt::join(shape, ", "), fmt::join(wanted, ", "));
  if (squeezed(shape) == hdf5::Shape(wanted.rbegin(), wanted.rend())) {
    const bool by_rows = order == AxisOrder::yx;
    message +=
        fmt::format(", which is {}{}; if its first index runs along {}, give axes = \"{}\"",
                    by_rows ? "(ny, nx)" : "(nx, ny)", reason.empty() ? "" : ", as " + reason,
                    by_rows ? 'x' : 'y', by_rows ? "xy" : "yx");
  }
  throw Error(Fault::input, message);
}

void describe_order(const hdf5::Dataset& dataset, const Plane& plane, bool square,
                    std::optional<AxisOrder> axes, Remarks& remarks) {
  const std::optional<AxisOrder> named = plane.named_order();
  if (axes && named && axes != named) {
    remarks.notes.push_back(
        fmt::format("read as axes = \"{}\" says, although {}", name(*axes), plane.names()));
  } else if (!axes && named == AxisOrder::xy) {
    remarks.notes.push_back("transposed, as " + plane.names());
  }
  if (axes || named || !square) return;
  if (hdf5::has_attribute(dataset.get(), "MATLAB_class")) {
    remarks.warnings.emplace_back(
        "it is a square MATLAB array, and is read as A(x, y), as from ndgrid; give "
        "axes = \"xy\" if it is A(y, x), as from meshgrid, or axes = \"yx\" to confirm");
  } else if (plane.has_names()) {
    remarks.warnings.push_back(plane.names() +
                               ", and the second is read along x; give axes = \"xy\" to read it "
                               "along y, or axes = \"yx\" to confirm");
  }
}

}  // namespace

Orientation orient(const hdf5::Dataset& dataset, const hdf5::Shape& wanted,
                   std::optional<AxisOrder> axes) {
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  std::string reason = axes ? "axes says" : "";
  if (const auto plane = plane_of(dataset); plane && !axes) {
    axes = plane->named_order();
    if (axes) reason = plane->names();
  }
  require_fit(shape, wanted, axes.value_or(AxisOrder::yx), reason);

  const std::vector<int> kept = long_dimensions(shape);
  const auto course = [&](hsize_t length, bool comes_first, bool upward) {
    if (length == 1) return Course{};
    const int index = comes_first ? kept.front() : kept.back();
    const Dimension dimension(dataset, index);
    return Course{index, static_cast<int>(length),
                  upward ? dimension.starts_at_top() : dimension.descends()};
  };
  const bool x_first = axes == AxisOrder::xy;
  const bool of_a_side = wanted.size() == 1;  // which a depth can only run up
  return {course(wanted.back(), x_first, of_a_side),
          course(of_a_side ? 1 : wanted[0], !x_first, true)};
}

void describe_orientation(const hdf5::Dataset& dataset, const hdf5::Shape& wanted,
                          std::optional<AxisOrder> axes, Remarks& remarks) {
  const Orientation orientation = orient(dataset, wanted, axes);
  if (const hdf5::Shape shape = hdf5::shape_of(dataset); shape.size() > wanted.size()) {
    remarks.notes.push_back(
        fmt::format("dimensions of length 1 dropped from ({})", fmt::join(shape, ", ")));
  }
  if (const auto plane = plane_of(dataset)) {
    describe_order(dataset, *plane, wanted.front() == wanted.back(), axes, remarks);
  }
  for (const Course& course : {orientation.x, orientation.y}) {
    if (course.dimension < 0) continue;
    const Dimension dimension(dataset, course.dimension);
    const std::string called = in_quotes(dimension.name());
    if (course.reversed) {
      remarks.notes.push_back(fmt::format("reversed along {}, {}", called,
                                          dimension.descends()
                                              ? "whose coordinates descend"
                                              : "which counts downward from the top"));
    }
    if (axes || !dimension.is_uneven()) continue;
    const bool x_first = orientation.x.dimension >= 0 && orientation.transposed();
    remarks.warnings.push_back(fmt::format(
        "its coordinates {} are unevenly spaced, but are read as the grid's equal cells; "
        "interpolate the data, or give axes = \"{}\" to accept that",
        called, x_first ? "xy" : "yx"));
  }
}

}  // namespace halolab::io
