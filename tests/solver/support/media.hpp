#pragma once

#include "solver/support/case.hpp"

// Coefficients on the unit square, for grids of `cells` along a side.
namespace halolab::testing {

// Noise under a Gaussian `width` cells wide, with a mean of 0 and a variance of 1.
Formula gaussian_field(int cells, double width);

// u = 1 on the left and 0 on the right, between sealed sides.
Case flow_through(int cells, const Formula& k);

}  // namespace halolab::testing
