#pragma once

#include "solver/support/case.hpp"

namespace halolab::testing {

// What add_material() or add_features() brings, and perhaps a point source.
enum class Extras { none, material, features };

// A problem of the kinds that fool a stopping rule, in any units: contrasts in k up to 1e12,
// floating islands, datums up to 1e6 times the drop, point sources, cells stretched up to 1e4, any
// walls, and a guess that may be far off. The options are left at their defaults.
Case hard_case(Random& random, int fewest_cells, int most_cells, Extras extras = Extras::none);

}  // namespace halolab::testing
