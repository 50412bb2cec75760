#pragma once

#include <cmath>

#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/reaction.hpp"
#include "halolab/solver/assembly/walls.hpp"

namespace halolab {

// How far a residual can move u: two upper bounds on the Green's function of the discrete problem.
struct Sensitivity {
  double to_integral;  // the largest error is at most this times the integral of |r|,
  double to_largest;   // and at most this times max|r|
  // Among holes, a bound on the resistance between any two cells.
  double of_longest_path = INFINITY;
};

// Collective.
Sensitivity sensitivity_of(const Geometry& geometry, const Material& material, const Walls& walls,
                           const Reaction& reaction);

}  // namespace halolab
