#pragma once

#include <algorithm>

#include "halolab/solver/passes/cpu/split_row.hpp"

// How a row enters a red-black wavefront. One loop reads u and b, corrects u, and splits both.
namespace halolab {

// What is added to u: in any one cell, or in the even and the odd cell of the n-th pair.
struct NoCorrection {
  double to_one(double u, int) const { return u; }
  double to_even(double u, int) const { return u; }
  double to_odd(double u, int) const { return u; }
};

// From the coarse cells above a row, which are already blended along y.
template <bool halves>
struct Correction {
  AxisTransfer x;
  Line above;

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
  const Transfer* transfer = nullptr;  // if the pass prolongs...
  double* coarse = nullptr;  // ...room for the coarse cells above the columns, and two more

  // From rows of the fields. A u that is zero has none.
  void take(int j, const double* old_u, const double* old_b, const SplitRow& u,
            const SplitRow& b) const {
    const auto with = [&](const auto& correction) {
      if (old_u == nullptr) return split([](int) { return 0.0; }, correction, old_b, u, b);
      split([old_u](int i) { return old_u[i]; }, correction, old_b, u, b);
    };
    if (transfer == nullptr) return with(NoCorrection{});
    const AxisTransfer& x = transfer->x;
    x.halves ? with(Correction<true>{x, blended(j)}) : with(Correction<false>{x, blended(j)});
  }

 private:
  Line blended(int j) const {
    const AxisTransfer& x = transfer->x;
    const Range parents{std::min(x.parent(columns.begin), x.far(columns.begin)),
                        std::max(x.parent(columns.end - 1), x.far(columns.end - 1)) + 1};
    const double* near = &transfer->correction(parents.begin, transfer->y.parent(j));
    const double* far = &transfer->correction(parents.begin, transfer->y.far(j));
    const double far_weight = transfer->y.far_weight(j);
    double* const out = coarse;
    const int count = parents.size();
    HALOLAB_INDEPENDENT
    for (int n = 0; n < count; ++n) out[n] = blend(near[n], far[n], far_weight);
    return {out, parents.begin};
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
