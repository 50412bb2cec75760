#pragma once

#include "halolab/solver/operator/walls.hpp"

// A guess at the wrong level costs iterations, and digits all through the solve. These add the
// constant that mends that, and are collective.
namespace halolab {

// For a singular problem, whose answer has no mean.
void centre_guess(const Level& level, const System& system);

// For any other. A guess that is near the walls' datum already stays as it is.
void move_guess_to_datum(const Level& level, System& system, const Walls& walls,
                         double source_total);

}  // namespace halolab
