#pragma once

#include <vector>

#include "solver/case.hpp"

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

  double at(int i, int j) const { return static_cast<double>(datum_ + u_[j * nx_ + i]); }
  // The true errors of an answer, relative as in an Outcome. A NaN is an infinite error.
  Accuracy errors_of(const Field& u, const PerEdge<double>& outflow) const;

 private:
  int nx_;
  Quad datum_ = 0;
  std::vector<Quad> u_;  // above the datum, x fastest
  PerEdge<Quad> outflow_;
  Quad range_ = 0;
  Quad total_flow_ = 0;
};

}  // namespace halolab::testing
