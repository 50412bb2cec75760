#pragma once

#include <algorithm>
#include <utility>

#include "halolab/field/largest.hpp"
#include "halolab/solver/passes/cpu/split_row.hpp"
#include "halolab/solver/passes/pass.hpp"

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

    Largest evens = Largest::of_row(j);
    Largest odds = Largest::of_row(j);
    residual_.in_pairs(
        paired,
        [&, pair, sums, below, kept = residual_.half](int n, int i) {
          const auto [even, odd] = pair(n, i);
          kept[0][n] = even;
          kept[1][n] = odd;
          evens.add(even);
          odds.add(odd);
          sums[n] = below[n] + (even + odd);
        },
        [](int) {});
    Largest row = evens;
    row.join(odds);
    for (const Range end : {Range{columns_.begin, paired.begin}, Range{paired.end, columns_.end}}) {
      for (int i = end.begin; i < end.end; ++i) {
        residual_[i] = single(i);
        if (block_.x.contains(i)) row.add(residual_[i]);
      }
      if (sums_pairs) residual_.restrict_to(transfer, end.within(restricted_.x), j);
    }
    if (restricts && !sums_pairs) residual_.restrict_to(transfer, restricted_.x, j);

    // Only the row with the largest residual is kept, to be searched once at the end.
    if (!block_.y.contains(j) || !row.beats(peak_)) return;
    peak_ = row;
    std::swap(residual_, peak_residual_);
  }

  mpi::Located peak() const {
    if (!pass_.stages.measure) return {};
    int i = block_.x.begin;
    while (!peak_.is_reached_by(peak_residual_[i])) ++i;
    return {peak_.value(), std::int64_t{peak_.row} * pass_.nx + i};
  }

 private:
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
  Largest peak_;
};

}  // namespace halolab
