#pragma once

#include "halolab/solver/assembly/reaction.hpp"
#include "halolab/solver/assembly/walls.hpp"
#include "halolab/solver/null_space/pockets.hpp"

// A guess at the wrong datum costs iterations, and digits all through the solve. These add the
// constant that mends that, and are collective.
namespace halolab {

// Pockets lose their means, as the answer will.
void centre_guess(Pockets& pockets, const System& system);

// For the rest of the grid. A guess that is near the walls' datum already stays as it is.
void move_guess_to_datum(const Level& level, System& system, const Walls& walls,
                         const Reaction& reaction, const Pockets& pockets, double source_total);

}  // namespace halolab
