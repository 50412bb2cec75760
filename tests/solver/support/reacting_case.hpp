#pragma once

#include "solver/support/case.hpp"

namespace halolab::testing {

// One implicit step in time: a reaction draws u to a state whose datum is up to 1e8 times its
// range. The features may be a few cells wide on a grid of hundreds, and the guess may be flat, or
// the state before the step.
Case reacting_case(Random& random, int most_cells_across);

}  // namespace halolab::testing
