#include "halolab/io/coordinates.hpp"

#include <hdf5_hl.h>

#include <vector>

#include "halolab/io/hdf5_data.hpp"

namespace halolab::io {
namespace {

std::string scale_name(Along along, bool of_edges) {
  return std::string(name(along)) + (of_edges ? "_edges" : "");
}

void write_scale(const hdf5::File& file, const CellPositions& positions, Along along,
                 bool of_edges) {
  const Axis& axis = component(positions.grid, along);
  std::vector<double> values(axis.cells + (of_edges ? 1 : 0));
  for (int n = 0; n < std::ssize(values); ++n) values[n] = of_edges ? axis.edge(n) : axis.centre(n);
  const std::string title = scale_name(along, of_edges);
  const hdf5::Dataset scale = hdf5::write_array(file.get(), title, values);
  hdf5::check(H5DSset_scale(scale.get(), title.c_str()));
  if (positions.coordinates != Coordinates::spherical) return;
  // Tools that follow the CF conventions know a map by these.
  hdf5::write_text(scale.get(), "units", along == Along::x ? "degrees_east" : "degrees_north");
  hdf5::write_text(scale.get(), "standard_name", along == Along::x ? "longitude" : "latitude");
}

}  // namespace

void write_coordinates(const hdf5::File& file, const CellPositions& positions) {
  hdf5::write_text(file.get(), "geometry", std::string(name(positions.coordinates)));
  if (positions.coordinates == Coordinates::spherical)
    hdf5::write_number(file.get(), "radius", positions.radius);
  for (const Along along : both_directions) {
    for (const bool of_edges : {false, true}) write_scale(file, positions, along, of_edges);
  }
}

void attach_coordinates(const hdf5::File& file, const std::string& dataset,
                        std::optional<Along> on_faces) {
  const hdf5::Dataset values = hdf5::open_dataset(file.get(), dataset);
  for (const Along along : {Along::y, Along::x}) {
    const hdf5::Dataset scale =
        hdf5::open_dataset(file.get(), scale_name(along, on_faces == along));
    hdf5::check(H5DSattach_scale(values.get(), scale.get(), along == Along::y ? 0 : 1));
  }
}

}  // namespace halolab::io
