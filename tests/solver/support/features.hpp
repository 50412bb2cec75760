#pragma once

#include "solver/support/case.hpp"

namespace halolab::testing {

// The sizes of things in a problem.
struct Units {
  double k = 1.0;  // somewhere between the least and the greatest
  double drop = 1.0;
  double datum = 0.0;
  double decades = 1.0;  // by which others may differ from them
};

// Any mix of anisotropy, arithmetic means, a reaction and an axis.
void add_material(Random& random, const Units& units, Case& problem);
// Those, and parts of sides and regions.
void add_features(Random& random, const Units& units, Case& problem);
// In a cell that something holds, if there is one.
void add_point(Random& random, double strength, Case& problem);

}  // namespace halolab::testing
