#pragma once

#include <cstdint>
#include <vector>

#include "halolab/mesh/box.hpp"

namespace halolab {

// Indices of one direction are ints, with room to spare for ghosts and for doubling.
inline constexpr int max_cells_per_axis = 1'000'000'000;

// Every rank holds all the edges of a graded axis.
inline constexpr int max_graded_cells = 1'000'000;

struct Axis {
  int cells = 1;
  double lower = 0.0;
  double upper = 1.0;
  std::vector<double> edges{};  // from lower to upper, or none if the cells are equal

  // Cells between these edges. They count as equal if no edge is off by more than `slack`, or than
  // rounding explains.
  static Axis between(std::vector<double> positions, double slack = 0.0);

  constexpr bool is_graded() const { return !edges.empty(); }
  // Of graded cells, the mean.
  constexpr double spacing() const { return (upper - lower) / cells; }
  constexpr double width(int index) const {
    return is_graded() ? edges[index + 1] - edges[index] : spacing();
  }
  // The point that lies this share of a cell's width above its lower edge.
  constexpr double within(int index, double share) const {
    return is_graded() ? edges[index] + share * width(index) : lower + (index + share) * spacing();
  }
  constexpr double centre(int index) const { return within(index, 0.5); }
  constexpr double edge(int index) const { return index == cells ? upper : within(index, 0.0); }

  double narrowest() const;
  double widest() const;
};

struct Grid {
  Axis x;
  Axis y;

  constexpr Box box() const { return {{0, x.cells}, {0, y.cells}}; }
  constexpr std::int64_t cells() const { return box().cells(); }
  constexpr bool is_graded() const { return x.is_graded() || y.is_graded(); }
};

}  // namespace halolab
