#pragma once

#include "halolab/from_input/input_fields.hpp"

namespace halolab {

// Collective. Gives the equation its regions, and returns their values as a Forcing holds them.
Field build_regions(const FieldBuilder& builder, int halo, Equation& equation);

}  // namespace halolab
