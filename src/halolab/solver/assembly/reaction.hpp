#pragma once

#include "halolab/solver/level/level.hpp"
#include "halolab/solver/operator/iterate.hpp"

namespace halolab {

// The part of each cell's sink that is c, as a kernel reads it.
struct ReactionAt {
  CoefficientAt c;
  Metric metric;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const {
    return metric.of_cell(i) * c(i, j);
  }
};

// The term c u on the finest level. Whatever returns a number is collective.
class Reaction {
 public:
  Reaction(const Level& level, Coefficient c) : level_(level), c_(std::move(c)) {}

  ReactionAt at() const { return {c_.at(), level_.geometry().metric}; }
  // The integrals of c u and of c.
  double total(const Iterate& u) const;
  double conductance() const;
  // The least that one cell adds to the second, or infinity if none does.
  double least_conductance() const;

 private:
  const Level& level_;
  Coefficient c_;
};

}  // namespace halolab
