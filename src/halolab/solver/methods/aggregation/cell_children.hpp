#pragma once

#include <memory>

#include "halolab/solver/level/level.hpp"
#include "halolab/solver/methods/aggregation/children.hpp"

namespace halolab::aggregation {

// Collective. The finest level, whose unknowns are its cells. Its tiles can part a block. Every
// rank that touches such a block groups it in the same way, and the one where it begins adds it up.
std::unique_ptr<Children> cells_as_children(const Level& level);

// The cells that its parents() cover, row by row.
inline Box covered_by_parents(const Box& tile) { return tile.grown(2); }

}  // namespace halolab::aggregation
