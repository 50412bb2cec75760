#pragma once

#include <algorithm>
#include <array>

#include "halolab/solver/kernels/cpu/rows.hpp"
#include "halolab/solver/kernels/transfer.hpp"

namespace halolab {

// Part of a row with its even and odd cells apart: cell origin + 2 n + p is half[p][n], where the
// origin is even. A colour is then contiguous, so half-sweeps fill every vector lane, and position
// n holds the two children of one coarse cell.
struct SplitRow {
  int origin = 0;
  std::array<double*, 2> half{};

  // Takes two rows, which must have a line to spare at each end.
  static SplitRow in(ScratchRows& scratch, int origin) {
    return {origin, {scratch.take() + doubles_a_line, scratch.take() + doubles_a_line}};
  }

  double& operator[](int i) const { return half[i & 1][(i - origin) >> 1]; }

  // Calls `pair(n, i)` where cells i and i + 1 are both in `columns`, and `single(i)` for the rest.
  template <class Pair, class Single>
  [[gnu::always_inline]] void in_pairs(const Range& columns, Pair pair, Single single) const {
    if (columns.empty()) return;
    if ((columns.begin & 1) != 0) single(columns.begin);
    if ((columns.end & 1) != 0) single(columns.end - 1);
    const int first = origin;
    const int end = (columns.end - origin) >> 1;
    HALOLAB_INDEPENDENT
    for (int n = (columns.begin - origin + 1) >> 1; n < end; ++n) pair(n, first + 2 * n);
  }

  void clear(const Range& columns) const {
    const int count = (columns.end - origin + 1) >> 1;
    for (double* cells : half) std::fill_n(cells, count, 0.0);
  }

  void load(const Cells& field, const Range& columns, int j) const {
    const double* in = &field(0, j);
    in_pairs(
        columns,
        [in, even = half[0], odd = half[1]](int n, int i) {
          even[n] = in[i];
          odd[n] = in[i + 1];
        },
        [&](int i) { (*this)[i] = in[i]; });
  }

  void store(const Cells& field, const Range& columns, int j) const {
    double* out = &field(0, j);
    in_pairs(
        columns,
        [out, even = half[0], odd = half[1]](int n, int i) {
          out[i] = even[n];
          out[i + 1] = odd[n];
        },
        [&](int i) { out[i] = (*this)[i]; });
  }

  // Sums the children in `columns` into their parents, on top of the row below if that is theirs.
  void restrict_to(const Transfer& transfer, const Range& columns, int j) const {
    double* out = &transfer.coarse_b(0, transfer.y.parent(j));
    const bool on_top = transfer.y.is_second_child(j);
    auto put = [=](int parent, double sum) { out[parent] = on_top ? out[parent] + sum : sum; };
    auto single = [&](int i) { put(transfer.x.parent(i), (*this)[i]); };
    const double* even = half[0];
    const double* odd = half[1];
    const int shift = origin >> 1;
    auto children = [=](int n, int) { put(n + shift, even[n] + odd[n]); };
    auto twins = [=](int n, int i) {
      put(i, even[n]);
      put(i + 1, odd[n]);
    };
    transfer.x.halves ? in_pairs(columns, children, single) : in_pairs(columns, twins, single);
  }
};

}  // namespace halolab
