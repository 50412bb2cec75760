#pragma once

#include <functional>
#include <vector>

#include "halolab/solver/model/equation.hpp"

// What decides how fast aggregation's levels shrink, as far as a small sample of cells shows it.
namespace halolab {

// Of the coefficients. By default k is smooth and the same in both directions, and c is 0.
struct Texture {
  // Typical values in 2 x 2 cells.
  struct Block {
    PerDirection<double> k{1.0, 1.0};
    double c = 0.0;
  };

  std::vector<Block> blocks{Block{}};
  double roughness = 0.0;  // the share of opposite faces that differ tenfold
  bool has_holes = false;
};

// The coefficients in a window of cells, row by row.
struct WindowValues {
  PerDirection<std::vector<double>> k;
  std::vector<double> c;
  std::vector<double> region;  // other than 0 in a region's cells
};

template <class At>
std::vector<double> listed(const Box& window, const At& at) {
  std::vector<double> values;
  visit_cells(window, [&](int i, int j) { values.push_back(at(i, j)); });
  return values;
}

// From a few windows spread over these cells. The first needs neither MPI nor Kokkos.
Texture sample_texture(const Box& cells, const std::function<WindowValues(const Box&)>& read);
Texture sample_texture(const Box& tile, const Equation& equation);

// A texture on the cells of a grid.
struct CouplingSample {
  struct Cell {
    // How many times longer than wide it is, where a higher k shortens its direction. This is at
    // most the number of cells that lie side by side.
    double stretch = 1.0;
    double sink = 0.0;  // over the sum of a coupling along x and one along y
  };

  std::vector<Cell> cells{Cell{}};  // spread evenly over their indices
  double roughness = 0.0;
};

CouplingSample sample_couplings(const Outline& outline, const Box& cells, const Texture& texture);

}  // namespace halolab
