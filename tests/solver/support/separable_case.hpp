#pragma once

#include "solver/support/case.hpp"

namespace halolab::testing {

// From the formulas, cell by cell.
bool is_separable(const Case& problem);

// Stretches one cross-section of the coefficients along the whole direction, and takes away the
// Robin sides and the axis that would be in the way. The problem must have no region, part or hole.
void make_separable(Random& random, Along along, Case& problem);
// The same, with any mix of what reshape() brings that leaves it separable.
void make_separable_and_reshape(Random& random, Along along, double most_grading, Case& problem);

struct Lines {
  Along along;
  int length;
  int count;
};

// For the direct solver: any mix of layers, anisotropy, face means, a reaction, r-z, the sphere,
// grading, k on faces, sides that go by face, a point source and a guess. Its Robin sides at the
// lines' ends become Dirichlet sides.
Case separable_case(Random& random, const Lines& lines, const Boundaries& sides);

// A hard_case() or a reacting_case() that has been made separable.
Case hard_separable_case(Random& random, int fewest_cells, int most_cells);
Case separable_step_in_time(Random& random, int most_cells_across);
// A hard_case() that is separable after it has been reshaped, with widths that vary a millionfold.
Case reshaped_separable_case(Random& random, int fewest_cells, int most_cells);

}  // namespace halolab::testing
