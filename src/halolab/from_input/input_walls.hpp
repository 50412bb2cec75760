#pragma once

#include "halolab/from_input/input_fields.hpp"

namespace halolab {

// Both are collective, and leave the alphas and the values unchecked.

// Gives the equation the faces of the walls whose condition changes. On a face that is `closed`,
// a part's `where` may be missing.
void build_wall_faces(const FieldBuilder& builder, const PerEdge<CellSet>& closed,
                      Equation& equation);
// For an equation that has those faces.
WallValues build_wall_values(const FieldBuilder& builder, const Equation& equation);

}  // namespace halolab
