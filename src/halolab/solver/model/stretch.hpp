#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "halolab/solver/model/coordinates.hpp"

namespace halolab {

// How many times longer than wide some of these cells are, spread evenly over their indices. None
// is above the number of cells that lie side by side. It needs neither a metric nor Kokkos.
inline std::vector<double> sample_stretches(const Grid& grid, Coordinates coordinates,
                                            const Box& cells) {
  constexpr int samples_each_way = 32;
  const auto sample = [](const Range& range, int n) {
    return range.begin + static_cast<int>((n + 0.5) / samples_each_way * range.size());
  };
  std::vector<double> stretches;
  for (int row = 0; row < samples_each_way; ++row) {
    const int j = sample(cells.y, row);
    const double shrinkage =
        coordinates == Coordinates::spherical ? std::cos(grid.y.centre(j) * radians_a_degree) : 1.0;
    for (int column = 0; column < samples_each_way; ++column) {
      const double aspect = grid.x.width(sample(cells.x, column)) * shrinkage / grid.y.width(j);
      const double side_by_side = aspect < 1 ? grid.x.cells : grid.y.cells;
      stretches.push_back(std::min(std::max(aspect, 1 / aspect), side_by_side));
    }
  }
  return stretches;
}

}  // namespace halolab
