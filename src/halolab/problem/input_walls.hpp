#pragma once

#include "halolab/problem/problem.hpp"

namespace halolab {

// Both are collective. On a face that is `closed`, an input may be anything.

// Gives the equation the faces of the walls whose condition changes.
void build_wall_faces(const FieldBuilder& builder, const PerEdge<CellSet>& closed,
                      Equation& equation);
// For an equation that has those faces.
WallValues build_wall_values(const FieldBuilder& builder, const PerEdge<CellSet>& closed,
                             const Equation& equation);

}  // namespace halolab
