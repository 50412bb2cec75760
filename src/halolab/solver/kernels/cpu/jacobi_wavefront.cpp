// Several Jacobi sweeps in one trip through memory. As soon as a sweep has made three rows, the
// next sweep makes one from them, so only the first sweep reads u and only the last one writes it.
#include <algorithm>
#include <array>
#include <concepts>

#include "halolab/exchange/options.hpp"
#include "halolab/field/bands.hpp"
#include "halolab/solver/kernels/cpu/rows.hpp"
#include "halolab/solver/kernels/pass.hpp"

namespace halolab {
namespace {

// Two rows a sweep, and one of b, stay in a level-2 cache.
constexpr int widest_jacobi_strip = 1024;

// Asks for rows a little at a time, between stages, so that memory works while the core does.
// GCC drops a call that does nothing but prefetch, so every such call is inlined.
class Prefetcher {
 public:
  Prefetcher(const Range& columns, int instalments)
      : columns_(columns),
        instalment_(rounded_up_to_lines(columns.size() / std::max(instalments, 1) + 1)) {}

  [[gnu::always_inline]] void fetch(const Cells& field, int j, int instalment) const {
    const int begin = columns_.begin + instalment * instalment_;
    const int end = std::min(begin + instalment_, columns_.end);
    for (int i = begin; i < end; i += doubles_a_line) __builtin_prefetch(&field(i, j), 0, 2);
  }
  void fetch(const TabulatedStencils&, int, int) const {}
  [[gnu::always_inline]] void fetch(const VaryingStencils& a, int j, int instalment) const {
    fetch(a.west, j, instalment);
    fetch(a.south, j, instalment);
    fetch(a.sink, j, instalment);
  }

 private:
  Range columns_;
  int instalment_;
};

template <class Stencils>
class JacobiWavefront {
 public:
  JacobiWavefront(const Stencils& a, const PassFields& pass, int sweeps, double omega,
                  const Box& block)
      : a_(a),
        pass_(pass),
        relaxation_{omega},
        sweeps_(sweeps),
        block_(block),
        origin_(block.x.begin - rounded_up_to_lines(sweeps)),
        last_cells_(origin_, block.x, a, relaxation_.body) {
    if (sweeps == 1) return;
    // All sweeps but the last take the same whole lines, though only ever fewer cells are valid.
    const Range columns = block.x.grown(rounded_up_to_lines(sweeps - 1))
                              .within(pass.readable.x.grown(-1))
                              .within(pass.domain.x)
                              .within({origin_, unbounded.end});
    early_cells_ = {origin_, columns, a, relaxation_.body};
    ScratchRows scratch(2 * sweeps + 1, columns.end - origin_ + 2 * doubles_a_line);
    zeros_ = scratch.take() + doubles_a_line;
    for (int n = 0; n < 2 * sweeps; ++n) ring_[n] = scratch.take() + doubles_a_line;
  }

  void run() {
    const Range fronts = block_.y.grown(sweeps_ - 1);
    const Prefetcher ahead(block_.x.grown(sweeps_).within(pass_.readable.x), sweeps_);
    for (int front = fronts.begin; front < fronts.end; ++front) {
      std::rotate(ring_.begin(), ring_.begin() + 2 * sweeps_ - 1, ring_.begin() + 2 * sweeps_);
      front_ = front;
      for (int sweep = 0; sweep < sweeps_; ++sweep) {
        if (sweeps_ > 1 && front + 1 < fronts.end) {
          ahead.fetch(pass_.u, front + 2, sweep);
          ahead.fetch(pass_.b, front + 1, sweep);
          ahead.fetch(a_, front + 1, sweep);
          if (front + 2 - sweeps_ >= block_.y.begin)
            ahead.fetch(pass_.spare, front + 2 - sweeps_, sweep);
        }
        const int j = front - sweep;
        if (j >= fronts.begin + sweep && pass_.domain.y.contains(j)) relax(sweep, j);
      }
    }
  }

 private:
  // Row j after `sweep`, from the origin on. Sweep -1 is u itself. A new row takes the place of
  // the old one below it, which is in cache and has just had its last use.
  double* row(int sweep, int j) const {
    if (sweep < 0) return &pass_.u(origin_, j);
    if (sweep == sweeps_ - 1) return &pass_.spare(origin_, j);
    if (!pass_.domain.y.contains(j)) return zeros_;
    return ring_[front_ - j + sweep];
  }

  auto stencils_along(const std::derived_from<TabulatedStencils> auto& a, int j) const {
    return regular_stencils(a, j);
  }
  StencilRows stencils_along(const VaryingStencils& a, int j) const {
    const double* west = &a.west(origin_, j);
    return {west, west + 1, &a.south(origin_, j), &a.south(origin_, j + 1), &a.sink(origin_, j)};
  }

  [[gnu::flatten]] void relax(int sweep, int j) const {
    const double* old = row(sweep - 1, j);
    CrossRows u{old, old - 1, old + 1, row(sweep - 1, j - 1), row(sweep - 1, j + 1)};
    const double* b = &pass_.b(origin_, j);
    double* out = row(sweep, j);
    const auto& cells = sweep == sweeps_ - 1 ? last_cells_ : early_cells_;
    auto rule = cells.relaxation_rule(a_, stencils_along(a_, j), relaxation_, j);
    cells.visit([=](int n, auto is_regular) { out[n] = rule(n, is_regular, u[n], b[n]); });
  }

  const Stencils a_;
  const PassFields pass_;
  const Relaxation relaxation_;
  const int sweeps_;
  const Box block_;
  const int origin_;
  RowCells<1> last_cells_;
  RowCells<1> early_cells_;
  double* zeros_ = nullptr;
  std::array<double*, 2 * max_halo> ring_{};
  int front_ = 0;
};

}  // namespace

void jacobi_wavefront(const Operator& op, const PassFields& pass, int sweeps, double omega,
                      const Box& part) {
  // A single sweep has nothing to keep in cache, and streams best along whole rows.
  const int widest = sweeps == 1 ? part.x.size() : widest_jacobi_strip;
  visit_rows_of(op, [&](const auto& a) {
    for_each_band("halolab::jacobi::wavefront", part, [&](const Box& band) {
      for_each_strip(band, widest, [&](const Box& block) {
        JacobiWavefront(a, pass, sweeps, omega, block).run();
      });
    });
  });
}

}  // namespace halolab
