#pragma once

#include "halolab/input/labels/dimension.hpp"
#include "halolab/mesh/along.hpp"
#include "halolab/mesh/grid.hpp"
#include "halolab/solver/model/coordinates.hpp"

// Positions that are, or look like, the longitudes and latitudes of a globe.
namespace halolab::labels {

// Whether the gap is what data leaves that lacks one row or column of this width.
bool is_small_gap(double gap, double width);
// Whether its ends are 360 apart, but for such a gap.
bool nearly_circles_globe(const Axis& axis);

// Throws if its labels say that it is not this direction of a sphere, or not in degrees.
void require_degrees(const Coordinate& coordinate, Along along);

}  // namespace halolab::labels
