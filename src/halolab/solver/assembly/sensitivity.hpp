#pragma once

#include <cmath>

#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/reaction.hpp"
#include "halolab/solver/assembly/walls.hpp"

// How hard a problem is, known before it is solved. Both functions are collective.
namespace halolab {

// How far a residual can move u: two upper bounds on the Green's function of the discrete problem.
struct Sensitivity {
  double to_integral;  // the largest error is at most this times the integral of |r|,
  double to_largest;   // and at most this times max|r|
  // Among holes, a bound on the resistance between any two cells.
  double of_longest_path = INFINITY;
};

Sensitivity sensitivity_of(const Geometry& geometry, const Material& material, const Walls& walls,
                           const Reaction& reaction);

// An estimate of the fraction of the smoothest error that one Jacobi sweep removes, were k
// constant. It sets the best weight for SOR, and the iterations that Jacobi, SOR and CG need.
double spectral_gap(const Geometry& geometry, const Material& material, const Walls& walls,
                    const Reaction& reaction);

}  // namespace halolab
