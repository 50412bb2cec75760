#pragma once

#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {

// Only for a uniform operator.
MethodSpec geometric_multigrid();

}  // namespace halolab
