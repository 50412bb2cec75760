#pragma once

#include "halolab/solver/kernels/cpu/split_row.hpp"

// How a row enters a red-black wavefront. One loop reads u and b, corrects u, and splits both.
namespace halolab {

// What is added to u: in any one cell, or in the even and the odd cell of the n-th pair.
struct NoCorrection {
  double to_one(double u, int) const { return u; }
  double to_even(double u, int) const { return u; }
  double to_odd(double u, int) const { return u; }
};

// The coarse cells above a row. Blending each of them three times is cheaper than storing it.
struct BlendedAlongY {
  Line near;
  Line far;
  double far_weight;

  double operator()(int n) const { return blend(near(n), far(n), far_weight); }
};

template <bool halves>
struct Correction {
  AxisTransfer x;
  BlendedAlongY above;

  double to_one(double u, int i) const {
    return u + blend(above(x.parent(i)), above(x.far(i)), x.far_weight(i));
  }
  double to_even(double u, int n) const {
    return u + (halves ? blend(above(n), above(n - 1), x.first_weight(n)) : above(2 * n));
  }
  double to_odd(double u, int n) const {
    return u + (halves ? blend(above(n), above(n + 1), x.second_weight(n)) : above(2 * n + 1));
  }
};

struct Entrance {
  Range columns;
  const Transfer* transfer = nullptr;  // if the pass prolongs

  // From rows of the fields. A u that is zero has none.
  [[gnu::flatten, gnu::noinline]] void take(int j, const double* old_u, const double* old_b,
                                            const SplitRow& u, const SplitRow& b) const {
    const auto with = [&](const auto& correction) {
      if (old_u == nullptr) return split([](int) { return 0.0; }, correction, old_b, u, b);
      split([old_u](int i) { return old_u[i]; }, correction, old_b, u, b);
    };
    if (transfer == nullptr) return with(NoCorrection{});
    const AxisTransfer& x = transfer->x;
    x.halves ? with(Correction<true>{x, blended(j)}) : with(Correction<false>{x, blended(j)});
  }

 private:
  BlendedAlongY blended(int j) const {
    const int first = transfer->x.parent(columns.begin);
    const auto row = [&](int coarse_j) {
      return Line{&transfer->correction(first, coarse_j), first};
    };
    return {row(transfer->y.parent(j)), row(transfer->y.far(j)), transfer->y.far_weight(j)};
  }

  template <class OldU, class Added>
  void split(OldU old_u, Added added, const double* old_b, SplitRow u, SplitRow b) const {
    const int shift = u.origin >> 1;
    u.in_pairs(
        columns,
        [=](int n, int i) {
          u.half[0][n] = added.to_even(old_u(i), n + shift);
          u.half[1][n] = added.to_odd(old_u(i + 1), n + shift);
          b.half[0][n] = old_b[i];
          b.half[1][n] = old_b[i + 1];
        },
        [&](int i) {
          u[i] = added.to_one(old_u(i), i);
          b[i] = old_b[i];
        });
  }
};

}  // namespace halolab
