// All red-black stages in one trip through memory. A row enters at the front, where it is split
// and corrected; each half-sweep works one row behind the one before it; and the last row is
// stored, and its residual measured and restricted.
#include <algorithm>
#include <array>
#include <type_traits>

#include "halolab/exchange/options.hpp"
#include "halolab/field/bands.hpp"
#include "halolab/field/largest.hpp"
#include "halolab/solver/passes/cpu/split_row.hpp"
#include "halolab/solver/passes/pass.hpp"

namespace halolab {
namespace {

// A row of u and of b for each stage stays in a level-2 cache. A pass that overwrites what it reads
// takes whole rows instead, since a strip would spoil the next one. So does one without sweeps,
// which has little to keep and streams best that way.
constexpr int widest_red_black_strip = 1024;

template <class Stencils>
class RedBlackWavefront {
 public:
  RedBlackWavefront(const Stencils& a, const RedBlackPass& pass, const Box& block,
                    const Range& overwritten)
      : a_(a),
        pass_(pass),
        stages_(pass.stages),
        block_(block),
        overwritten_(overwritten),
        residuals_(pass.residual_box(block)),
        only_b_(pass.u_is_zero && !stages_.changes_u()),
        needed_(only_b_ ? residuals_ : pass.needed_after(0, block)),
        depth_(stages_.half_sweeps + 3) {
    // All half-sweeps take the same whole lines, though only ever fewer cells are valid.
    const int start = block.x.begin & ~1;
    const int margin = 2 * rounded_up_to_lines((stages_.half_sweeps + 3) / 2);
    const Range wide{start - margin, start + rounded_up_to_lines(block.x.size()) + margin};
    const Range relaxed_columns = wide.within(pass.readable.x.grown(-1)).within(pass.domain.x);
    loaded_ = needed_.x.within(pass.domain.x);
    origin_ = wide.begin;
    for (const int p : {0, 1}) {
      relaxed_[p] = {origin_ + p, relaxed_columns, a, pass.relaxation};
      measured_[p] = {origin_ + p, residuals_.x, a, pass.relaxation};
    }
    allocate_rows(wide.size() / 2 + 1);
  }

  mpi::Located run() {
    const int sweeps = stages_.half_sweeps;
    const Prefetcher ahead(loaded_, sweeps);
    for (int front = needed_.y.begin; front < needed_.y.end; ++front) {
      newest_ = (newest_ == 0 ? depth_ : newest_) - 1;
      enter(front);
      for (int sweep = 0; sweep < sweeps; ++sweep) {
        prefetch(ahead, front + 1, sweep);
        const int j = front - sweep - 1;
        if (j > needed_.y.begin + sweep && pass_.domain.y.contains(j)) relax(sweep, j);
      }
      if (stages_.changes_u() && block_.y.contains(front - sweeps)) {
        behind(sweeps).u.store(pass_.in_place ? pass_.u : pass_.spare, block_.x, front - sweeps);
      }
      const int lag = only_b_ ? 0 : sweeps + 1;
      if (stages_.needs_residual() && residuals_.y.contains(front - lag)) leave(lag, front - lag);
    }
    return located_peak();
  }

 private:
  static constexpr bool varying = std::is_same_v<Stencils, VaryingStencils>;

  struct Row {
    SplitRow u;
    SplitRow b;
    SplitRow west;  // these three only where the operator varies
    SplitRow south;
    SplitRow sink;
  };

  // The row that lags this far behind the front.
  const Row& behind(int lag) const {
    return ring_[newest_ + lag - (newest_ + lag < depth_ ? 0 : depth_)];
  }

  void allocate_rows(int length) {
    ScratchRows scratch((varying ? 10 : 4) * depth_ + 6, length + 2 * doubles_a_line);
    const auto split_row = [&] {
      return SplitRow{origin_, {scratch.take() + doubles_a_line, scratch.take() + doubles_a_line}};
    };
    const auto if_varying = [&] { return varying ? split_row() : SplitRow{}; };
    for (int lag = 0; lag < depth_; ++lag) {
      ring_[lag] = {split_row(), split_row(), if_varying(), if_varying(), if_varying()};
    }
    residual_ = split_row();
    peak_residual_ = split_row();
    coarse_row_ = scratch.take();  // and the row after it
  }

  [[gnu::always_inline]] void prefetch(const Prefetcher& ahead, int j, int instalment) const {
    if (j >= needed_.y.end) return;
    if (!pass_.u_is_zero) ahead.fetch(pass_.u, j, instalment);
    ahead.fetch(pass_.b, j, instalment);
    ahead.fetch(a_, j, instalment);
    const int stored = j - stages_.half_sweeps;
    if (!pass_.in_place && block_.y.contains(stored)) ahead.fetch(pass_.spare, stored, instalment);
  }

  void enter(int j) {
    const Row& row = behind(0);
    const bool inside = pass_.domain.y.contains(j);
    if (inside) row.b.load(pass_.b, loaded_, j);
    if (only_b_) return;
    if constexpr (varying) {
      row.west.load(a_.west, {loaded_.begin, loaded_.end + 1}, j);
      row.south.load(a_.south, loaded_, j);
      row.sink.load(a_.sink, loaded_, j);
    }
    if (inside && !pass_.u_is_zero) {
      const bool saved = overwritten_.contains(j) && !block_.y.contains(j);
      row.u.load(saved ? pass_.spare : pass_.u, loaded_, j);
    } else {
      row.u.clear(loaded_);
    }
    if (inside && stages_.prolong) row.u.add_prolonged(pass_.transfer, loaded_, j, coarse_row_);
  }

  CrossRows crosses(int lag, int p) const {
    const SplitRow& u = behind(lag).u;
    const double* beside = u.half[1 - p] + p;
    return {u.half[p], beside - 1, beside, behind(lag + 1).u.half[p], behind(lag - 1).u.half[p]};
  }

  auto stencils_along(int lag, int p, int j) const {
    if constexpr (varying) {
      const SplitRow& west = behind(lag).west;
      return StencilRows{west.half[p], west.half[1 - p] + p, behind(lag).south.half[p],
                         behind(lag - 1).south.half[p], behind(lag).sink.half[p]};
    } else {
      return regular_stencils(a_, j);
    }
  }

  void relax(int sweep, int j) {
    const int lag = sweep + 1;
    const int p = (stages_.colour_of(sweep) + j) & 1;
    CrossRows u = crosses(lag, p);
    const double* b = behind(lag).b.half[p];
    double* out = behind(lag).u.half[p];
    const double damping = stages_.damping_of(sweep);
    relaxed_[p].visit(a_, stencils_along(lag, p, j), pass_.relaxation, j,
                      [=](int n, const Stencil& stencil, double weight) {
                        out[n] = relaxed(stencil, damping * weight, u[n], b[n]);
                      });
  }

  void compute_residual(int lag, int j) {
    for (const int p : {0, 1}) {
      CrossRows u = crosses(lag, p);
      const double* b = behind(lag).b.half[p];
      double* out = residual_.half[p];
      measured_[p].visit(
          a_, stencils_along(lag, p, j), pass_.relaxation, j,
          [=](int n, const Stencil& stencil, double) { out[n] = residual(stencil, u[n], b[n]); });
    }
  }

  void leave(int lag, int j) {
    if (only_b_) {
      std::swap(residual_, ring_[newest_].b);
    } else {
      compute_residual(lag, j);
    }
    const Transfer& transfer = pass_.transfer;
    if (stages_.restrict && transfer.y.children(transfer.y.parents(block_.y)).contains(j)) {
      residual_.restrict_to(transfer, transfer.x.children(transfer.x.parents(block_.x)), j);
    }
    if (stages_.measure && block_.y.contains(j)) measure(j);
  }

  // Only the row with the largest residual is kept, to be searched once at the end.
  void measure(int j) {
    Largest evens = Largest::of_row(j);
    Largest odds = Largest::of_row(j);
    Largest ends = Largest::of_row(j);
    residual_.in_pairs(
        block_.x,
        [&, even = residual_.half[0], odd = residual_.half[1]](int n, int) {
          evens.add(even[n]);
          odds.add(odd[n]);
        },
        [&](int i) { ends.add(residual_[i]); });
    evens.join(odds);
    evens.join(ends);
    if (!evens.beats(peak_)) return;
    peak_ = evens;
    std::swap(residual_, peak_residual_);
  }

  mpi::Located located_peak() const {
    if (!stages_.measure) return {};
    int i = block_.x.begin;
    while (!peak_.is_reached_by(peak_residual_[i])) ++i;
    return {peak_.value(), std::int64_t{peak_.row} * pass_.nx + i};
  }

  const Stencils a_;
  const RedBlackPass& pass_;
  const Stages stages_;
  const Box block_;
  const Range overwritten_;  // by this block or another
  const Box residuals_;
  const bool only_b_;  // the residual of zero is b itself
  const Box needed_;
  const int depth_;
  Range loaded_;
  int origin_ = 0;
  std::array<RowCells<2>, 2> relaxed_;
  std::array<RowCells<2>, 2> measured_;
  std::array<Row, max_halo + 3> ring_;
  int newest_ = 0;
  SplitRow residual_;
  SplitRow peak_residual_;
  double* coarse_row_ = nullptr;
  Largest peak_;
};

// Saves the rows that each band needs from the others, before any band overwrites them.
void save_shared_rows(const RedBlackPass& pass, const Box& part) {
  const int bands = bands_of(part);
  for (int n = 0; bands > 1 && n < bands; ++n) {
    const Box band{part.x, share(part.y, bands, n)};
    const Box needed = pass.needed_after(0, band).within({pass.domain.x, part.y});
    for (const Range rows :
         {Range{needed.y.begin, band.y.begin}, Range{band.y.end, needed.y.end}}) {
      copy(pass.u, pass.spare, {needed.x, rows});
    }
  }
}

}  // namespace

mpi::Located red_black_wavefront(const Operator& op, const RedBlackPass& pass, const Box& part) {
  const bool overwrites = pass.in_place && pass.stages.changes_u() && !pass.u_is_zero;
  if (overwrites) save_shared_rows(pass, part);
  const bool whole_rows = overwrites || !pass.stages.changes_u();
  const int widest = whole_rows ? part.x.size() : widest_red_black_strip;
  const Range overwritten = overwrites ? part.y : Range{};
  const auto run_band = [&](const Box& band) {
    mpi::Located peak;
    for_each_strip(band, widest, [&](const Box& block) {
      peak.join(op.visit(
          [&](const auto& a) { return RedBlackWavefront(a, pass, block, overwritten).run(); }));
    });
    return peak;
  };
  return join_over_bands<mpi::Located>("halolab::red_black::wavefront", part, run_band);
}

}  // namespace halolab
