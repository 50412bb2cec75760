#pragma once

#include <vector>

#include "solver/holes.hpp"

namespace halolab::testing {

// Quadruple precision, which is long double where there is no other.
#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

// The reference for the solvers: Gaussian elimination on the fluxes as the manual defines them,
// refined in quadruple precision. It shares no arithmetic with the solvers.
class DirectSolution {
 public:
  explicit DirectSolution(const Case& problem);

  double at(int i, int j) const { return static_cast<double>(value_of(j * nx_ + i)); }
  // The true errors of an answer, relative as in an Outcome. A NaN is an infinite error,
  // but in a hole, where anything else is.
  Accuracy errors_of(const Field& u, const PerEdge<double>& outflow) const;

 private:
  Quad value_of(int cell) const { return (parts_.pocket_of[cell] < 0 ? datum_ : 0) + u_[cell]; }

  int nx_;
  FloodFill parts_;
  Quad datum_ = 0;
  std::vector<Quad> u_;  // above the datum, or in a pocket above zero; x fastest
  PerEdge<Quad> outflow_;
  Quad range_ = 0;
  Quad total_flow_ = 0;
};

}  // namespace halolab::testing
