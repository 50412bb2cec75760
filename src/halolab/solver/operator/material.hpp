#pragma once

#include <cmath>

namespace halolab {

// The range of k, which sets how many iterations are enough, and how small a residual must be.
struct Material {
  double least_k = 1.0;  // above zero
  double most_k = 1.0;
  bool has_holes = false;  // k is zero somewhere

  bool uniform() const { return least_k == most_k && !has_holes; }
  double typical_k() const {
    return least_k == most_k ? least_k : std::sqrt(most_k) * std::sqrt(least_k);
  }
  // How many times more sweeps than in a uniform material to allow. Holes make paths longer.
  double slowdown() const { return most_k / least_k * (has_holes ? 1000 : 1); }
};

}  // namespace halolab
