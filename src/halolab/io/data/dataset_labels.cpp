#include "halolab/io/data/dataset_labels.hpp"

#include <hdf5_hl.h>

#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "halolab/io/data/dataset_encoding.hpp"
#include "halolab/io/hdf5_attributes.hpp"
#include "halolab/io/hdf5_data.hpp"

namespace halolab::io {
namespace {

std::string path_in_file(const hdf5::Dataset& dataset) {
  return hdf5::text_from(
      [&](char* text, std::size_t size) { return H5Iget_name(dataset.get(), text, size); });
}

std::string group_of(const hdf5::Dataset& dataset) {
  const std::string path = path_in_file(dataset);
  return path.substr(0, path.rfind('/') + 1);
}

// A dataset that was copied from another file may refer to scales that stayed behind: it has none.
std::optional<hdf5::Dataset> scale_of(const hdf5::Dataset& dataset, int index) {
  const auto is_scale = [](hid_t object) {
    return hdf5::attribute_text(object, "CLASS") == "DIMENSION_SCALE";
  };
  const auto keep = [](hid_t, unsigned, hid_t scale, void* kept) -> herr_t {
    *static_cast<hid_t*>(kept) = scale;
    return H5Iinc_ref(scale);
  };
  hid_t found = H5I_INVALID_HID;
  if (is_scale(dataset.get())) {
    keep(dataset.get(), index, dataset.get(), &found);
  } else if (hdf5::attribute_class(dataset.get(), "DIMENSION_LIST") == H5T_VLEN) {
    H5DSiterate_scales(dataset.get(), index, nullptr, keep, &found);
  }
  if (found < 0) return std::nullopt;
  hdf5::Dataset scale(found);
  if (!is_scale(found) || hdf5::shape_of(scale).size() != 1) return std::nullopt;
  return scale;
}

std::string name_of_variable(const hdf5::Dataset& variable) {
  std::string name = hdf5::attribute_text(variable.get(), "NAME");
  if (!name.empty() && !name.starts_with("This is a netCDF dimension")) return name;
  const std::string path = path_in_file(variable);
  return path.substr(path.rfind('/') + 1);
}

// Reads along one dimension of the variable, at the start of any others.
labels::Coordinate coordinate_in(const hdf5::Dataset& variable, int along = 0) {
  labels::Coordinate coordinate = describe_coordinate(variable);
  const H5T_class_t kind = H5Tget_class(hdf5::Type(H5Dget_type(variable.get())).get());
  // NetCDF gives a dimension without coordinates a scale all the same, and never writes to it.
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || H5Dget_storage_size(variable.get()) == 0)
    return coordinate;
  const hdf5::Shape shape = hdf5::shape_of(variable);
  hdf5::Shape count(shape.size(), 1);
  count[along] = shape[along];
  hdf5::read_block(variable, hdf5::Shape(shape.size(), 0), count, coordinate.values);
  coordinate.is_slice = shape.size() > 1;
  const labels::Encoding encoding = own_encoding(variable);
  for (double& position : coordinate.values) position = encoding.unpacked(position);
  return coordinate;
}

// The variables that the attribute `coordinates` names, and that have a dimension with this scale.
std::vector<labels::Coordinate> auxiliary_along(const hdf5::Dataset& scale,
                                                const hdf5::Dataset& dataset,
                                                const std::string& group) {
  std::vector<labels::Coordinate> found;
  std::istringstream names(hdf5::attribute_text(dataset.get(), "coordinates"));
  for (std::string name; names >> name;) {
    const std::string path = name.starts_with('/') ? name : group + name;
    const hid_t opened = H5Dopen2(dataset.get(), path.c_str(), H5P_DEFAULT);
    if (opened < 0) continue;
    const hdf5::Dataset variable(opened);
    for (int n = 0; n < std::ssize(hdf5::shape_of(variable)); ++n) {
      const std::optional<hdf5::Dataset> its_scale = scale_of(variable, n);
      if (its_scale && path_in_file(*its_scale) == path_in_file(scale))
        found.push_back(coordinate_in(variable, n));
    }
  }
  return found;
}

}  // namespace

labels::Coordinate describe_coordinate(const hdf5::Dataset& variable) {
  const auto attribute = [&](const char* key) { return hdf5::attribute_text(variable.get(), key); };
  const hdf5::Type type(H5Dget_type(variable.get()));
  return {.name = name_of_variable(variable),
          .single_precision =
              H5Tget_class(type.get()) == H5T_FLOAT && H5Tget_size(type.get()) < sizeof(double),
          .axis = attribute("axis"),
          .standard_name = attribute("standard_name"),
          .units = attribute("units"),
          .positive = attribute("positive")};
}

std::optional<std::string> sibling_of(const hdf5::Dataset& dataset, const std::string& name) {
  if (name.empty()) return std::nullopt;
  const std::string path = name.starts_with('/') ? name : group_of(dataset) + name;
  if (H5Lexists(dataset.get(), path.c_str(), H5P_DEFAULT) <= 0) return std::nullopt;
  return path;
}

labels::ArrayLabels labels_of(const hdf5::Dataset& dataset) {
  const std::string group = group_of(dataset);
  const std::vector<std::string> names = hdf5::attribute_texts(dataset.get(), "DIMENSION_LABELS");
  labels::ArrayLabels array{{}, hdf5::has_attribute(dataset.get(), "MATLAB_class")};
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  for (int n = 0; n < std::ssize(shape); ++n) {
    labels::Dimension dimension{n < std::ssize(names) ? names[n] : "",
                                static_cast<std::int64_t>(shape[n])};
    if (const std::optional<hdf5::Dataset> scale = scale_of(dataset, n)) {
      dimension.coordinate = coordinate_in(*scale);
      if (dimension.name.empty()) dimension.name = dimension.coordinate.name;
      if (dimension.coordinate.values.empty())
        dimension.auxiliary = auxiliary_along(*scale, dataset, group);
    }
    array.dimensions.push_back(std::move(dimension));
  }
  add_openpmd_labels(dataset, group, array.dimensions);
  return array;
}

}  // namespace halolab::io
