#pragma once

#include "halolab/from_input/input_fields.hpp"

// What holds u, as an Equation and a Forcing want it. The functions that build are collective, and
// leave the alphas and the values unchecked.
namespace halolab {

// Gives the equation the faces of the walls whose condition changes. On a face that is `closed`,
// a part's `where` may be missing.
void build_wall_faces(const FieldBuilder& builder, const PerEdge<CellSet>& closed,
                      Equation& equation);
// For an equation that has those faces.
WallValues build_wall_values(const FieldBuilder& builder, const Equation& equation);

// An expression or an array on the tile's faces_of() that direction.
Field build_on_faces(const FieldBuilder& builder, const FieldInput& input, Along along);
// The same on any box of those faces, and not collective.
void fill_faces(const Config& config, const FieldInput& input, const ArrayReader& arrays,
                Along along, const HostField& field);

// Gives the equation its regions, and returns their values.
Field build_regions(const FieldBuilder& builder, int halo, Equation& equation);

// Takes the regions' expressions at the faces of their cells, as a wall's are. One that uses data
// has values only in the cells. The result is empty if there is nothing to take.
RegionFaceValues values_on_region_faces(const Config& config);

}  // namespace halolab
