#pragma once

#include <vector>

#include "solver/support/case.hpp"

namespace halolab::testing {

// The connected parts of a grid that nothing holds, found by a flood fill. Cells count x fastest.
struct FloodFill {
  explicit FloodFill(const Case& problem);

  bool is_hole(int cell) const {
    return has_holes && pocket_of[cell] >= 0 && pockets[pocket_of[cell]].size() == 1;
  }

  bool has_holes = false;
  std::vector<std::vector<int>> pockets;
  std::vector<int> pocket_of;  // or -1
};

// Sets k to zero in some cells, patches or faces. Pockets then lose their source, or get a well
// and a drain instead; only the largest pocket of a singular problem keeps what it had.
void add_holes(Random& random, Case& problem);

// Makes 0 the Neumann values that holes and regions stop whole, which the solver would refuse.
void drop_flows_that_cannot_enter(Case& problem);

}  // namespace halolab::testing
