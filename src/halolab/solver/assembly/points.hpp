#pragma once

#include <vector>

#include "halolab/solver/model/equation.hpp"

namespace halolab {

// What one point source adds to f in one cell.
struct PointShare {
  int point;
  int i;
  int j;
  double density;
};

// All of them, on any rank. Throws an Error if a point lies outside the grid.
std::vector<PointShare> shares_of(const std::vector<PointSource>& points, const Grid& grid,
                                  const Boundaries& sides, Coordinates coordinates);

// Adds those that lie in the field's tile.
void add_shares(const std::vector<PointShare>& shares, const Field& f);

}  // namespace halolab
