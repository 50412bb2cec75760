#pragma once

#include <functional>
#include <vector>

#include "halolab/solver/model/equation.hpp"

// What decides how fast aggregation's levels shrink, as far as a small sample of cells shows it.
namespace halolab {

// Of k. By default it is smooth, and the same in both directions.
struct Texture {
  std::vector<double> anisotropies{1.0};  // k along x over k along y, in blocks of 2 x 2 cells
  double roughness = 0.0;                 // the share of opposite faces that differ tenfold
  bool has_holes = false;
};

// The k of each direction in a window of cells, row by row.
using ReadWindow = std::function<PerDirection<std::vector<double>>(const Box&)>;

// From a few windows spread over these cells. It needs neither MPI nor Kokkos.
Texture sample_texture(const Box& cells, const ReadWindow& read);
Texture sample_texture(const Box& tile, const Equation& equation);

// How many times longer than wide some of these cells are, spread evenly over their indices. A
// higher k shortens its direction. None is above the number of cells that lie side by side.
std::vector<double> sample_stretches(const Grid& grid, Coordinates coordinates, const Box& cells,
                                     const Texture& texture);

}  // namespace halolab
