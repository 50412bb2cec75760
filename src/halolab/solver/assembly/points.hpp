#pragma once

#include <vector>

#include "halolab/solver/model/equation.hpp"
#include "halolab/solver/operator/geometry.hpp"

namespace halolab {

// The shares in all ranks' cells. Throws an Error if a point lies outside the grid.
std::vector<PointShare> shares_of(const std::vector<PointSource>& points, const Outline& outline);

// Adds those that lie in the field's tile. What rounding takes from them, times their cells'
// weights, goes to `leftovers`, if those have data.
void add_shares(const std::vector<PointShare>& shares, const Geometry& geometry, const Field& f,
                Cells leftovers = {});
// A bound on all of that, as a flow.
double rounding_of(const std::vector<PointShare>& shares);

}  // namespace halolab
