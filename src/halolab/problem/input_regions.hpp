#pragma once

#include "halolab/problem/problem.hpp"

namespace halolab {

// Collective. Gives the problem the number and the value of each cell's region.
void build_regions(const FieldBuilder& builder, int halo, Problem& problem);

// Other than 0 in the regions that are held at their faces, whose k is never read.
Coefficient regions_without_k(const Equation& equation);

}  // namespace halolab
