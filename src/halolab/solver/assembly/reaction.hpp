#pragma once

#include "halolab/solver/level/level.hpp"

namespace halolab {

// The term c u on the finest level. Whatever returns a number is collective.
class Reaction {
 public:
  Reaction(const Level& level, Coefficient c) : level_(level), c_(std::move(c)) {}

  bool is_zero() const { return c_.is_zero(); }
  // Calls `use` with the part of each cell's sink that is c, as a kernel reads it.
  template <class Use>
  auto visit(const Use& use) const {
    return with_weights(level_.geometry().metric, c_.at(), use);
  }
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
