#pragma once

#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/operator/geometry.hpp"

namespace halolab {

// An estimate of the fraction of the smoothest error that one Jacobi sweep removes, were k
// constant. It sets the best weight for SOR, and the iterations that Jacobi, SOR and CG need. The
// conductance is that of all that holds u.
double spectral_gap(const Geometry& geometry, const Material& material, double conductance);

}  // namespace halolab
