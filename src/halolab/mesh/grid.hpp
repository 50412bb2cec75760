#pragma once

#include <cstdint>

#include "halolab/mesh/box.hpp"

namespace halolab {

// Indices of one direction are ints, with room to spare for ghosts and for doubling.
inline constexpr int max_cells_per_axis = 1'000'000'000;

struct Axis {
  int cells = 1;
  double lower = 0.0;
  double upper = 1.0;

  constexpr double spacing() const { return (upper - lower) / cells; }
  constexpr double centre(int index) const { return lower + (index + 0.5) * spacing(); }
  constexpr double edge(int index) const {
    return index == cells ? upper : lower + index * spacing();
  }
};

struct Grid {
  Axis x;
  Axis y;

  constexpr Box box() const { return {{0, x.cells}, {0, y.cells}}; }
  constexpr std::int64_t cells() const { return box().cells(); }
};

}  // namespace halolab
