// All red-black stages in one trip through memory. A row enters at the front, where it is split
// and corrected; each half-sweep works one row behind the one before it; and the last row is
// stored, and its residual measured and restricted.
#include <array>
#include <type_traits>
#include <utility>

#include "halolab/exchange/options.hpp"
#include "halolab/field/bands.hpp"
#include "halolab/solver/kernels/cpu/entrance.hpp"
#include "halolab/solver/kernels/cpu/residual_rows.hpp"

namespace halolab {
namespace {

// Narrower strips would stay in a nearer cache, but lose more to their margins and short loops.
// A pass in place takes whole rows, since a strip would spoil the next one.
constexpr int widest_red_black_strip = 4096;

// All half-sweeps take the same whole lines, though only ever fewer cells are valid.
Range in_whole_lines(const Range& columns, int half_sweeps) {
  const int start = columns.begin & ~1;
  const int margin = 2 * rounded_up_to_lines((half_sweeps + 3) / 2);
  return {start - margin, start + rounded_up_to_lines(columns.size()) + margin};
}

int half_row_length(const Range& columns) { return columns.size() / 2 + 1 + 2 * doubles_a_line; }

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
        needed_(pass.needed_after(0, block)),
        wide_(in_whole_lines(block.x, stages_.half_sweeps)),
        depth_(stages_.half_sweeps + 3),
        scratch_(halves_in_a_row * depth_ + ResidualRows::scratch_rows + halves_unstored,
                 half_row_length(wide_)),
        residuals_(pass, block, wide_.begin, scratch_),
        entrance_{needed_.x.within(pass.domain.x), stages_.prolong ? &pass.transfer : nullptr},
        unstored_(scratch_.take(halves_unstored)) {
    const Range relaxed_columns = wide_.within(pass.readable.x.grown(-1)).within(pass.domain.x);
    for (const int p : {0, 1}) relaxed_[p] = {wide_.begin + p, relaxed_columns, a, pass.body};
    const auto split_row = [&] { return SplitRow::in(scratch_, wide_.begin); };
    const auto if_varying = [&] { return varying ? split_row() : SplitRow{}; };
    for (int lag = 0; lag < depth_; ++lag) {
      ring_[lag] = {split_row(), split_row(), if_varying(), if_varying(), if_varying()};
    }
  }

  mpi::Located run() {
    const int sweeps = stages_.half_sweeps;
    const Range residual_rows = stages_.needs_residual() ? pass_.residual_box(block_).y : Range{};
    for (int front = needed_.y.begin; front < needed_.y.end; ++front) {
      newest_ = (newest_ == 0 ? depth_ : newest_) - 1;
      enter(front);
      relax_behind(front);
      if (residual_rows.contains(front - sweeps - 1)) leave(sweeps + 1, front - sweeps - 1);
      if (residual_rows.empty() && block_.y.contains(front - sweeps))
        behind(sweeps).u.store(new_u(), block_.x, front - sweeps);
    }
    return residuals_.peak();
  }

 private:
  static constexpr bool varying = std::is_same_v<Stencils, VaryingStencils>;
  // A row of scratch memory holds one colour of one field.
  static constexpr int halves_in_a_row = 2 * (varying ? 5 : 2);
  static constexpr int halves_unstored = 2;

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
  const Cells& new_u() const { return pass_.in_place ? pass_.u : pass_.spare; }

  void enter(int j) {
    const Row& row = behind(0);
    const Range& columns = entrance_.columns;
    if constexpr (varying) {
      row.west.load(a_.west, {columns.begin, columns.end + 1}, j);
      row.south.load(a_.south, columns, j);
      row.sink.load(a_.sink, columns, j);
    }
    if (!pass_.domain.y.contains(j)) return row.u.clear(columns);
    const bool saved = overwritten_.contains(j) && !block_.y.contains(j);
    const double* const old_u = pass_.u_is_zero ? nullptr : &(saved ? pass_.spare : pass_.u)(0, j);
    entrance_.take(j, old_u, &pass_.b(0, j), row.u, row.b);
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

  // Half-sweep s takes row front - s - 1, if that is more than s rows above the first.
  void relax_behind(int front) {
    const int lowest = std::max((front + needed_.y.begin + 1) >> 1, pass_.domain.y.begin);
    Range due = Range{front - pass_.domain.y.end, front - lowest}.within({0, stages_.half_sweeps});
    if constexpr (!varying) {
      for (; due.size() >= 2; due.begin += 2) relax(front, due.begin, due.begin + 1);
    }
    for (; !due.empty(); ++due.begin) relax(front, due.begin);
  }

  // Successive half-sweeps take the same columns, each a row lower. So one loop can do several, and
  // hand each one's south and result down as the next one's centre and north.
  template <class... Later>
  [[gnu::flatten, gnu::noinline]] void relax(int front, int first, Later... later) {
    const int p = (stages_.colour_of(first) + front - first - 1) & 1;
    const auto half_sweep = [&](int sweep) {
      const int lag = sweep + 1;
      const int j = front - lag;
      return [rule = relaxed_[p].relaxation_rule(a_, stencils_along(lag, p, j),
                                                 pass_.relaxation_of(sweep), j),
              u = crosses(lag, p), b = behind(lag).b.half[p],
              out = behind(lag).u.half[p]](int n, auto is_regular, double& centre, double& north) {
        const Cross cross{centre, u.west[n], u.east[n], u.south[n], north};
        centre = cross.south;
        north = out[n] = rule(n, is_regular, cross, b[n]);
      };
    };
    // The steps come as arguments, since nvcc cannot initialise a pack of captures.
    const auto in_one_loop = [&](auto... steps) {
      relaxed_[p].visit([top = crosses(first + 1, p), steps...](int n, auto is_regular) {
        double centre = top.centre[n];
        double north = top.north[n];
        (steps(n, is_regular, centre, north), ...);
      });
    };
    in_one_loop(half_sweep(first), half_sweep(later)...);
  }

  // The loop that takes the residuals also stores u, so that memory works while the core does.
  void leave(int lag, int j) {
    const Row& row = behind(lag);
    const bool stores = stages_.changes_u() && block_.y.contains(j);
    double* const out = stores ? &new_u()(wide_.begin, j) : unstored_;
    const auto of_evens = stencils_along(lag, 0, j);
    const auto of_odds = varying ? stencils_along(lag, 1, j) : of_evens;
    // By halves, which takes fewer registers than two sets of crosses.
    auto pair = [out, a0 = of_evens, a1 = of_odds, b = row.b.half, u = row.u.half,
                 south = behind(lag + 1).u.half, north = behind(lag - 1).u.half](int n, int) {
      const Cross even{u[0][n], u[1][n - 1], u[1][n], south[0][n], north[0][n]};
      const Cross odd{u[1][n], u[0][n], u[0][n + 1], south[1][n], north[1][n]};
      out[2 * n] = even.centre;
      out[2 * n + 1] = odd.centre;
      return std::pair{residual(a0[n], even, b[0][n]), residual(a1[n], odd, b[1][n])};
    };
    const auto single = [&](int i) {
      if (block_.x.contains(i)) out[i - wide_.begin] = row.u[i];
      return residual(a_(i, j), crosses(lag, i & 1)[(i - wide_.begin) >> 1], row.b[i]);
    };
    residuals_.take(j, regular_columns(a_), pair, single);
  }

  const Stencils a_;
  const RedBlackPass& pass_;
  const Stages stages_;
  const Box block_;
  const Range overwritten_;  // by this block or another
  const Box needed_;
  const Range wide_;
  const int depth_;
  ScratchRows scratch_;
  ResidualRows residuals_;
  const Entrance entrance_;
  double* const unstored_;
  std::array<RowCells<2>, 2> relaxed_;
  std::array<Row, max_halo + 3> ring_;
  int newest_ = 0;
};

// The residual of zero is b itself.
mpi::Located take_b_as_residual(const RedBlackPass& pass, const Box& block) {
  const Range wide = in_whole_lines(block.x, 0);
  ScratchRows scratch(ResidualRows::scratch_rows, half_row_length(wide));
  ResidualRows residuals(pass, block, wide.begin, scratch);
  const Range rows = pass.residual_box(block).y;
  for (int j = rows.begin; j < rows.end; ++j) {
    const double* const b = &pass.b(0, j);
    residuals.take(
        j, unbounded,
        [b](int, int i) {
          return std::pair{b[i], b[i + 1]};
        },
        [b](int i) { return b[i]; });
  }
  return residuals.peak();
}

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
  const Range overwritten = overwrites ? part.y : Range{};
  const int widest = overwrites ? part.x.size() : widest_red_black_strip;
  const auto run_band = [&](const Box& band) {
    if (pass.u_is_zero && !pass.stages.changes_u()) return take_b_as_residual(pass, band);
    mpi::Located peak;
    for_each_strip(band, widest, [&](const Box& block) {
      peak.join(visit_rows_of(
          op, [&](const auto& a) { return RedBlackWavefront(a, pass, block, overwritten).run(); }));
    });
    return peak;
  };
  return join_over_bands<mpi::Located>("halolab::red_black::wavefront", part, run_band);
}

}  // namespace halolab
