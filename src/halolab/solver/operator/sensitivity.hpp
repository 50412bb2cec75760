#pragma once

#include <cmath>

#include "halolab/solver/operator/geometry.hpp"
#include "halolab/solver/operator/material.hpp"

namespace halolab {

// How far a residual can move u: two upper bounds on the Green's function of the discrete problem.
struct Sensitivity {
  double to_integral;  // the largest error is at most this times the integral of |r|,
  double to_largest;   // and at most this times max|r|
  double of_longest_path =
      INFINITY;  // among holes, a bound on the resistance between any two cells
};

Sensitivity sensitivity_of(const Geometry& geometry, const Material& material);

}  // namespace halolab
