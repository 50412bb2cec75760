#pragma once

#include "halolab/mesh/slabs.hpp"
#include "halolab/solver/level/timed_level.hpp"
#include "halolab/solver/operator/separable.hpp"

namespace halolab::direct {

// Collective. A bound on |u| where |A u| is at most 1. If nothing holds u, its mean must be zero.
double largest_response(TimedLevel& level, const Slabs& slabs, const SeparableOperator& op);

}  // namespace halolab::direct
