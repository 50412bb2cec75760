#pragma once

#include <memory>

#include "halolab/solver/methods/iteration.hpp"

// Their preconditioner is the context's aggregation if it has one, and otherwise geometric.
namespace halolab {

std::unique_ptr<Iteration> make_flexible_cg(const MethodContext& context);
std::unique_ptr<Iteration> make_steepest_descent(const MethodContext& context);

}  // namespace halolab
