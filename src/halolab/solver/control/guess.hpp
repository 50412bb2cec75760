#pragma once

#include "halolab/solver/assembly/reaction.hpp"
#include "halolab/solver/assembly/walls.hpp"
#include "halolab/solver/null_space/pockets.hpp"

namespace halolab {

// Collective. A guess at the wrong datum costs iterations, and digits all through the solve. This
// adds the constant that mends that, outside the pockets. A guess that is near the datum stays.
void move_guess_to_datum(const Level& level, System& system, const Walls& walls,
                         const Reaction& reaction, const Pockets& pockets, double source_total);

}  // namespace halolab
