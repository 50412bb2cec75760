#pragma once

#include <optional>
#include <string>

#include "halolab/io/hdf5_handle.hpp"
#include "halolab/mesh/along.hpp"
#include "halolab/mesh/grid.hpp"
#include "halolab/solver/model/terms.hpp"

// Where the cells of an output or a checkpoint lie.
namespace halolab::io {

struct CellPositions {
  Grid grid;
  Coordinates coordinates = Coordinates::planar;
  double radius = 1.0;  // of a sphere
};

// Writes the geometry, and the cells' centres and edges as dimension scales.
void write_coordinates(const hdf5::File& file, const CellPositions& positions);

// Gives those scales to a dataset on the cells, or on their faces_of() a direction.
void attach_coordinates(const hdf5::File& file, const std::string& dataset,
                        std::optional<Along> on_faces = {});

}  // namespace halolab::io
