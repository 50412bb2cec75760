#pragma once

#include "halolab/problem/problem.hpp"
#include "halolab/solver/assembly/regions.hpp"

namespace halolab {

// Collective. Gives the problem the number and the value of each cell's region.
void build_regions(const FieldBuilder& builder, int halo, Problem& problem);

}  // namespace halolab
