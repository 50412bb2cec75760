#pragma once

#include "halolab/solver/operator/geometry.hpp"
#include "halolab/solver/operator/material.hpp"

namespace halolab {

// How far a residual can move u: two upper bounds on the Green's function of the discrete problem.
struct Sensitivity {
  double to_integral;  // the largest error is at most this times the integral of |r|,
  double to_largest;   // and at most this times max|r|
};

Sensitivity sensitivity_of(const Geometry& geometry, const Material& material);

}  // namespace halolab
