#pragma once

#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/level/level.hpp"

namespace halolab {

// A sum, and what rounding took from it.
struct CompensatedSum {
  double rounded;
  double lost = 0.0;

  // Knuth's two-sum.
  KOKKOS_FORCEINLINE_FUNCTION void add(double term) {
    const double sum = rounded + term;
    const double taken = sum - rounded;
    lost += (rounded - (sum - taken)) + (term - taken);
    rounded = sum;
  }
  KOKKOS_FORCEINLINE_FUNCTION void add_product(double a, double b) {
    add(a * b);
    lost += fma(a, b, -(a * b));
  }
};

// Collective. Adds the CompensatedSum `term(i, j)` to b, and what b has no room for to `leftovers`,
// if those have data. Returns the integral of that remainder's magnitude, whose largest value is
// about `expected`.
template <class Term>
double add_compensated(const Level& level, const Box& box, const Term& term, Cells b,
                       Cells leftovers, double expected = 0.0) {
  const auto magnitude = KOKKOS_LAMBDA(int i, int j) {
    CompensatedSum total = term(i, j);
    total.add(b(i, j));
    return fabs(total.lost);
  };
  const double lost = exact_sum("halolab::b::lost", level.comm(), box, magnitude, expected).value;
  for_each_cell(
      "halolab::b::add", box, KOKKOS_LAMBDA(int i, int j) {
        CompensatedSum total = term(i, j);
        total.add(b(i, j));
        b(i, j) = total.rounded;
        if (leftovers.data != nullptr) leftovers(i, j) += total.lost;
      });
  return lost * level.geometry().cell_volume();
}

}  // namespace halolab
