#pragma once

#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {

MethodSpec jacobi();
MethodSpec sor();

}  // namespace halolab
