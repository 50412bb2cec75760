#pragma once

#include "solver/support/case.hpp"

// These move a problem to cells of other shapes. Each cell keeps its values, so a pattern or a well
// is as likely to lie in the smallest cells as in the largest.
namespace halolab::testing {

// As many cells between the same ends, whose widths vary up to `ratio`-fold: smoothly, abruptly or
// at random.
Axis graded_axis(Random& random, const Axis& axis, double ratio);
void grade(Random& random, Along along, double ratio, Case& problem);

// A wall may lie at a pole, which takes away its condition, or as near to a pole or to the axis as
// `nearest` of the grid's size. Both leave a problem alone that is not planar, or is periodic the
// wrong way.
void wrap_on_sphere(Random& random, double nearest, Case& problem);
void revolve_around_bore(Random& random, double nearest, Case& problem);

// In one direction or both, and perhaps with a contact resistance along one line of faces.
void put_k_on_faces(Random& random, Case& problem);

// Any mix of those. Holes come afterwards.
void reshape(Random& random, double most_grading, Case& problem);

// May give small cells as much of the source as large ones, or all of it.
void favour_small_cells(Random& random, Case& problem);

}  // namespace halolab::testing
