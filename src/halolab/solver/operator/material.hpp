#pragma once

#include <cmath>

namespace halolab {

// The range of k, which sets how many iterations are enough, and how small a residual must be.
struct Material {
  double least_k = 1.0;
  double most_k = 1.0;

  bool uniform() const { return least_k == most_k; }
  double typical_k() const { return uniform() ? least_k : std::sqrt(most_k) * std::sqrt(least_k); }
  double contrast() const { return most_k / least_k; }
};

}  // namespace halolab
