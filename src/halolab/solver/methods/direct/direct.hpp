#pragma once

#include "halolab/solver/methods/iteration.hpp"

namespace halolab::direct {

// The context must have a separable operator.
std::unique_ptr<Iteration> make_direct_solve(const MethodContext& context);

}  // namespace halolab::direct
