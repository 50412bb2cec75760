#pragma once

#include <vector>

#include "halolab/input/labels/orientation.hpp"

// A direction of the grid, from the positions that a dataset or a caller gives for it.
namespace halolab::labels {

struct Positions {
  std::vector<double> values{};
  bool single_precision = false;
  bool counts_downward = false;
  bool is_list = false;  // of edges in ascending order, which are taken as they are
};

// Gives `target` the cells that have these edges or centres. It comes with its name, its number of
// cells and its unit. Throws if they are too many, too few or out of order.
void lay_cells(Positions positions, TargetAxis& target);

// A cell around each edge, from centre to centre.
TargetAxis faces_of(TargetAxis cells);

// Longitudes that start again, as in 350, 355, 0, 5, go on upward instead.
void unwrap_longitudes(std::vector<double>& longitudes);

// How far rounding may have moved any of these positions, which are in order.
double rounding_of(const std::vector<double>& positions, bool single_precision);

}  // namespace halolab::labels
