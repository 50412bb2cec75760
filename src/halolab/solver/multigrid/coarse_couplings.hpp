#pragma once

#include "halolab/solver/operator.hpp"
#include "halolab/solver/pipeline/transfer.hpp"

// A coarse operator for a varying k, one direction at a time: `step` is {1, 0} or {0, 1}.
// A coarse face has the area-weighted mean k of the fine faces that lie on it.
namespace halolab {

// Writes the couplings of the lower and upper faces of the coarse `cells`.
void restrict_couplings(const VaryingStencils& stencils, const Geometry& fine,
                        const Geometry& coarse, const Transfer& transfer, Offset step,
                        const Box& cells, const Field& lower, const Field& upper);

// Copies the last cells' upper faces to the ghosts beyond the wall, where stencils look for them.
void add_upper_wall(const Geometry& geometry, Offset step, const Field& upper, const Field& lower);

}  // namespace halolab
