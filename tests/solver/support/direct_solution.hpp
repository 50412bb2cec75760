#pragma once

#include <vector>

#include "solver/support/holes.hpp"
#include "solver/support/network.hpp"

namespace halolab::testing {

// The reference for the solvers: Gaussian elimination, refined in quadruple precision.
class DirectSolution {
 public:
  explicit DirectSolution(const Case& problem);

  double at(int i, int j) const { return static_cast<double>(value_of(j * nx_ + i)); }
  // The true errors of an answer, relative as in an Outcome. A NaN is an infinite error,
  // but in a hole, where anything else is. A region must have its value to the last bit.
  Accuracy errors_of(const Field& u, const Flows& flows) const;

 private:
  Quad value_of(int cell) const { return (parts_.pocket_of[cell] < 0 ? datum_ : 0) + u_[cell]; }

  void solve(const Case& problem, const std::vector<Branch>& branches,
             const std::vector<Quad>& sources);
  void measure(const Case& problem, const std::vector<Branch>& branches);

  int nx_;
  FloodFill parts_;
  Quad datum_ = 0;
  std::vector<Quad> u_;       // above the datum, or in a pocket above zero; x fastest
  std::vector<double> held_;  // or NaN
  std::vector<Quad> volumes_;
  PerEdge<Quad> outflow_;
  std::vector<Quad> of_parts_;
  std::vector<Quad> of_regions_;
  Quad reaction_total_ = 0;
  Quad range_ = 0;
  Quad total_flow_ = 0;
};

}  // namespace halolab::testing
