#pragma once

#include "halolab/solver/operator/operator.hpp"
#include "halolab/solver/passes/transfer.hpp"

// A coarse operator for a varying k, one direction at a time: `step` is {1, 0} or {0, 1}.
// A coarse face has the area-weighted mean k of the fine faces that lie on it.
namespace halolab {

// Writes the couplings of the lower and upper faces of the coarse `cells`.
void restrict_couplings(const VaryingStencils& stencils, const Geometry& fine,
                        const Geometry& coarse, const Transfer& transfer, Offset step,
                        const Box& cells, const Field& lower, const Field& upper);

// One field of faces, as stencils want them: `lower`, and the upper wall's faces from `upper`.
Field joined_faces(const Geometry& geometry, Offset step, const Field& lower, const Field& upper);

}  // namespace halolab
