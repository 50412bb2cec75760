#pragma once

#include "halolab/solver/model/equation.hpp"
#include "halolab/solver/operator/geometry.hpp"

namespace halolab {

// Other than 0 in the regions that are held at their faces, whose k is never read.
Coefficient regions_without_k(const Equation& equation);

// The cell may be a ghost beyond a periodic side.
double held_on_face(const Geometry& geometry, const Forcing& forcing, RegionFace face);

// Calls `body(i, j, region)` on the host.
template <class Body>
void for_each_region_cell(const Box& tile, const HostCoefficient& region, const Body& body) {
  visit_cells(tile, [&](int i, int j) {
    if (region(i, j) != 0) body(i, j, static_cast<int>(region(i, j)));
  });
}

}  // namespace halolab
