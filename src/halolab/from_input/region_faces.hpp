#pragma once

#include "halolab/input/config.hpp"
#include "halolab/solver/model/equation.hpp"

namespace halolab {

// Takes the regions' expressions at the faces of their cells, as a wall's are. One that uses data
// has values only in the cells. The result is empty if there is nothing to take.
RegionFaceValues values_on_region_faces(const Config& config);

}  // namespace halolab
