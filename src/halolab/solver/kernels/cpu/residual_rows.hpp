#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "halolab/field/largest.hpp"
#include "halolab/solver/kernels/cpu/split_row.hpp"
#include "halolab/solver/kernels/pass.hpp"

namespace halolab {

// Measures and restricts the residuals of a block, row by row, in the loop that computes them.
class ResidualRows {
 public:
  static constexpr int scratch_rows = 6;

  ResidualRows(const RedBlackPass& pass, const Box& block, int origin, ScratchRows& scratch)
      : pass_(pass),
        block_(block),
        columns_(pass.residual_box(block).x),
        residual_(SplitRow::in(scratch, origin)),
        peak_residual_(SplitRow::in(scratch, origin)),
        nothing_(scratch.take()),
        unwanted_(scratch.take()) {
    if (!pass.stages.restrict) return;
    const AxisTransfer& x = pass.transfer.x;
    const AxisTransfer& y = pass.transfer.y;
    restricted_ = {x.children(x.parents(block.x)), y.children(y.parents(block.y))};
    std::fill_n(nothing_, (columns_.end - origin) / 2, -0.0);  // adding it changes no bit
  }

  // `pair(n, i)` gives the residuals of cells i and i + 1, where both are in `regular`, and
  // `single(i)` that of any other.
  template <class Pair, class Single>
  [[gnu::always_inline]] void take(int j, const Range& regular, Pair pair, Single single) {
    const Transfer& transfer = pass_.transfer;
    const Range paired = whole_pairs(regular.within(block_.x));
    const bool restricts = restricted_.y.contains(j);
    const bool sums_pairs = restricts && transfer.x.halves;
    double* const sums =
        sums_pairs ? &transfer.coarse_b(residual_.origin >> 1, transfer.y.parent(j)) : unwanted_;
    const double* const below = sums_pairs && transfer.y.is_second_child(j) ? sums : nothing_;

    Peak row;
    const auto take_singly = [&](const Range& end) {
      for (int i = end.begin; i < end.end; ++i) {
        residual_[i] = single(i);
        Largest found = Largest::of_row(j);
        found.add(residual_[i]);
        if (block_.x.contains(i)) row.join({found, {i, i + 1}});
      }
      if (sums_pairs) residual_.restrict_to(transfer, end.within(restricted_.x), j);
    };
    take_singly({columns_.begin, paired.begin});
    const int step = pass_.stages.measure ? cells_a_stretch : paired.size();
    for (int i = paired.begin; i < paired.end; i += step) {
      const Range stretch = paired.within({i, i + step});
      row.join({take_pairs(j, stretch, pair, below, sums), stretch});
    }
    take_singly({paired.end, columns_.end});
    if (restricts && !sums_pairs) {
      keep_pairs(paired, pair);
      residual_.restrict_to(transfer, restricted_.x, j);
    }

    if (!pass_.stages.measure || !block_.y.contains(j) || !row.size.beats(peak_.size)) return;
    peak_ = row;
    keep_pairs(row.columns.within(paired), pair);
    std::swap(residual_, peak_residual_);
  }

  mpi::Located peak() const {
    if (!pass_.stages.measure) return {};
    int i = peak_.columns.begin;
    while (i + 1 < peak_.columns.end && !peak_.size.is_reached_by(peak_residual_[i])) ++i;
    return {peak_.size.value(), std::int64_t{peak_.size.row} * pass_.nx + i};
  }

 private:
  // Storing every residual would slow a pass by a sixth. So a row is measured in stretches, and one
  // that sets a record is worked out again and kept, to be searched at the end.
  static constexpr int cells_a_stretch = 256;

  struct Peak {
    Largest size;
    Range columns;

    void join(const Peak& later) {
      if (later.size.beats(size)) *this = later;
    }
  };

  template <class Pair>
  [[gnu::always_inline]] Largest take_pairs(int j, const Range& columns, Pair pair,
                                            const double* below, double* sums) const {
    Largest evens = Largest::of_row(j);
    Largest odds = Largest::of_row(j);
    residual_.in_pairs(
        columns,
        [&, pair, sums, below](int n, int i) {
          const auto [even, odd] = pair(n, i);
          evens.add(even);
          odds.add(odd);
          sums[n] = below[n] + (even + odd);
        },
        [](int) {});
    evens.join(odds);
    return evens;
  }

  template <class Pair>
  void keep_pairs(const Range& columns, Pair pair) const {
    residual_.in_pairs(
        columns,
        [pair, kept = residual_.half](int n, int i) {
          std::tie(kept[0][n], kept[1][n]) = pair(n, i);
        },
        [](int) {});
  }

  Range whole_pairs(const Range& cells) const {
    const Range pairs{(cells.begin + 1) & ~1, cells.end & ~1};
    return pairs.empty() ? Range{columns_.end, columns_.end} : pairs;
  }

  const RedBlackPass& pass_;
  const Box block_;
  const Range columns_;
  Box restricted_;
  SplitRow residual_;
  SplitRow peak_residual_;
  double* nothing_;
  double* unwanted_;
  Peak peak_;
};

}  // namespace halolab
