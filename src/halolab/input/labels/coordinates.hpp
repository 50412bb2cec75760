#pragma once

#include <vector>

#include "halolab/input/labels/orientation.hpp"

// Holding an array's coordinates against the grid.
namespace halolab::labels {

bool descends(const Coordinate& coordinate);

// A dimension, and the direction of the grid that it runs along.
struct PlacedDimension {
  const Dimension& dimension;
  const TargetAxis& target;
};

// Throws if any are unevenly spaced, and remarks on those that lie elsewhere than the grid's cells.
void check_coordinates(const std::vector<PlacedDimension>& placed, Remarks& remarks);

}  // namespace halolab::labels
