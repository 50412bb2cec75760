#pragma once

#include <vector>

#include "solver/support/case.hpp"

// The methods that a test runs. The direct solver is among them only if the build has it.
namespace halolab::testing {

std::vector<SolverOptions> iterative_methods();
// For a problem that is separable.
std::vector<SolverOptions> every_method();
std::vector<SolverOptions> every_method_for(const Case& problem);

// In place of "auto", it names the best iterative method.
Case iterated(Case problem);
// That, and the same problem for the direct solver if it is separable.
std::vector<Case> iterated_and_direct(const Case& problem);

}  // namespace halolab::testing
