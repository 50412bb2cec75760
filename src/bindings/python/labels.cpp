#include "labels.hpp"

#include <pybind11/stl.h>

#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/input/labels/bounds.hpp"
#include "halolab/input/labels/encoding.hpp"
#include "halolab/input/labels/positions.hpp"
#include "placement.hpp"

namespace halolab::bindings {
namespace {

namespace py = pybind11;
using Attributes = std::map<std::string, std::pair<std::vector<double>, bool>>;

labels::NumberKind kind_of(char numpy_kind) {
  if (numpy_kind == 'i') return labels::NumberKind::signed_integer;
  return numpy_kind == 'u' ? labels::NumberKind::unsigned_integer : labels::NumberKind::real;
}

// `numbers` is a contiguous buffer of doubles, which were stored as that kind and size.
void unpack(const py::buffer& numbers, char kind, int bytes, const Attributes& attributes,
            const std::string& is_unsigned, bool is_netcdf) {
  labels::EncodingLabels stored{
      .kind = kind_of(kind), .bytes = bytes, .is_unsigned = is_unsigned, .is_netcdf = is_netcdf};
  for (const auto& [name, attribute] : attributes)
    stored.attributes[name] = {attribute.first, attribute.second};
  const labels::Encoding encoding(stored);
  const py::buffer_info info = numbers.request(/*writable=*/true);
  for (double& number : std::span(static_cast<double*>(info.ptr), info.size))
    number = encoding.value(number);
}

labels::Options options_of(const std::optional<std::string>& axes, labels::Selection select,
                           bool checks_coordinates) {
  labels::Options options{.select = std::move(select), .checks_coordinates = checks_coordinates};
  if (axes) options.axes = *axes == "xy" ? labels::AxisOrder::xy : labels::AxisOrder::yx;
  return options;
}

// `edges` has the bytes of a graded axis's doubles.
TileAxis tile_axis_of(char name, int cells, double lower, double upper, std::string_view edges,
                      bool has_default_extent, bool in_degrees, bool was_reversed, int begin,
                      int end) {
  Axis axis{cells, lower, upper, std::vector<double>(edges.size() / sizeof(double))};
  if (axis.is_graded()) std::memcpy(axis.edges.data(), edges.data(), edges.size());
  return {{name, std::move(axis), has_default_extent, in_degrees, was_reversed}, {begin, end}};
}

TileAxis faces_of_tile(const TileAxis& axis) {
  return {labels::faces_of(axis.whole), {axis.cells.begin, axis.cells.end + 1}};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void raise_as_value_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const py::object message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
    PyErr_SetObject(PyExc_ValueError, message.ptr());
  }
}

}  // namespace

void define_labels(py::module_& module) {
  using std::string;
  py::register_local_exception_translator(raise_as_value_error);
  py::class_<labels::Coordinate>(module, "Coordinate")
      .def(py::init<>())
      .def(py::init<string, std::vector<double>, bool, string, string, string, string, bool>())
      .def_readwrite("name", &labels::Coordinate::name)
      .def_readwrite("values", &labels::Coordinate::values);
  py::class_<labels::Dimension>(module, "Dimension")
      .def(py::init<string, std::int64_t, labels::Coordinate, std::vector<labels::Coordinate>>());
  py::class_<labels::Options>(module, "Options").def(py::init(&options_of));
  py::class_<TileAxis>(module, "TileAxis").def(py::init(&tile_axis_of)).def("faces", faces_of_tile);
  py::class_<Placement>(module, "Placement")
      .def_readonly("cuts", &Placement::cuts)
      .def_readonly("reversed", &Placement::reversed)
      .def_readonly("transposed", &Placement::transposed)
      .def_readonly("warnings", &Placement::warnings);
  module.def("place", place);
  module.def("cells_of", cells_of);
  module.def("edges_of_bounds", labels::edges_of_bounds);
  module.def("edges_of_widths", labels::edges_of_widths);
  module.def("unpack", unpack);
  module.attr("numeric_attributes") = labels::numeric_attributes;
}

}  // namespace halolab::bindings
