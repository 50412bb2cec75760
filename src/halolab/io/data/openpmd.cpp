#include "halolab/io/data/dataset_labels.hpp"

#include <cstddef>

#include "halolab/input/spelling.hpp"
#include "halolab/io/hdf5_attributes.hpp"

namespace halolab::io {
namespace {

// An attribute has a number for each axis, or one for all.
double number_for_axis(hid_t place, const char* name, std::size_t axis, double otherwise) {
  const std::vector<double> numbers = hdf5::attribute_numbers(place, name);
  if (numbers.size() == 1) return numbers[0];
  return axis < numbers.size() ? numbers[axis] : otherwise;
}

// The positions are in metres. There are none if the record has no spacing.
std::vector<double> mesh_positions(hid_t record, hid_t component, std::size_t axis,
                                   std::int64_t length) {
  const double spacing = number_for_axis(record, "gridSpacing", axis, 0);
  const double start = number_for_axis(record, "gridGlobalOffset", axis, 0);
  const double unit = number_for_axis(record, "gridUnitSI", axis, 1);
  const double within_cell = number_for_axis(component, "position", axis, 0.5);
  std::vector<double> positions(spacing != 0 ? length : 0);
  for (std::size_t n = 0; n < positions.size(); ++n)
    positions[n] = (start + (static_cast<double>(n) + within_cell) * spacing) * unit;
  return positions;
}

}  // namespace

void add_openpmd_labels(const hdf5::Dataset& dataset, const std::string& group,
                        std::vector<labels::Dimension>& dimensions) {
  // A scalar record is a dataset, and any other a group of its components.
  const hdf5::Group parent(
      H5Gopen2(dataset.get(), group.empty() ? "/" : group.c_str(), H5P_DEFAULT));
  const hid_t record =
      hdf5::has_attribute(dataset.get(), "axisLabels") ? dataset.get() : parent.get();
  const std::vector<std::string> names = hdf5::attribute_texts(record, "axisLabels");
  // The geometry "thetaMode" has a first dimension without a label, for its modes.
  const bool has_modes = normalised(hdf5::attribute_text(record, "geometry")) == "thetamode";
  const std::size_t first = has_modes && dimensions.size() == names.size() + 1 ? 1 : 0;
  if (first + names.size() != dimensions.size()) return;
  // The labels follow the writer's own indices, and Fortran's are those of HDF5 in reverse.
  const bool by_fortran = normalised(hdf5::attribute_text(record, "dataOrder")) == "f";
  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    labels::Dimension& dimension =
        dimensions[first + (by_fortran ? names.size() - 1 - axis : axis)];
    if (!dimension.name.empty()) continue;
    dimension.name = names[axis];
    dimension.coordinate = {names[axis],
                            mesh_positions(record, dataset.get(), axis, dimension.length)};
  }
}

}  // namespace halolab::io
