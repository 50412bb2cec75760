#pragma once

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

// Stores the CompensatedSum `term(i, j)` in b, and adds what b has no room for to `leftovers`, if
// those have data.
template <class Term>
void store_with_leftovers(const Box& box, const Term& term, Cells b, Cells leftovers) {
  const auto rounded = KOKKOS_LAMBDA(int i, int j) { return term(i, j).rounded; };
  if (leftovers.data == nullptr) return store_terms(box, rounded, b);
  for_each_cell(
      "halolab::b::store", box, KOKKOS_LAMBDA(int i, int j) {
        const CompensatedSum total = term(i, j);
        b(i, j) = total.rounded;
        leftovers(i, j) += total.lost;
      });
}

// Collective. The same, and it returns the integral of that remainder's magnitude, whose largest
// value is about `expected`.
template <class Term>
double store_compensated(const Level& level, const Term& term, Cells b, Cells leftovers,
                         double expected = 0.0) {
  const auto magnitude = KOKKOS_LAMBDA(int i, int j) { return fabs(term(i, j).lost); };
  const double lost = integral("halolab::b::lost", level, level.tile(), magnitude, expected);
  store_with_leftovers(level.tile(), term, b, leftovers);
  return lost;
}

}  // namespace halolab
