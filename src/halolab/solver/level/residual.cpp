#include "halolab/solver/level/residual.hpp"

#include <mutex>

#include "halolab/field/largest.hpp"

namespace halolab {
namespace {

// Like ResidualAt, with which it shares the loops below.
template <class Stencils>
struct LargestOperandAt {
  Stencils a;
  Cells u;
  Cells b;

  KOKKOS_FORCEINLINE_FUNCTION double with(const Stencil& own, int i, int j) const {
    return own.diagonal() * fabs(u(i, j)) + fabs(b(i, j));
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const { return with(a(i, j), i, j); }
};

template <class Terms>
constexpr bool has_colours_apart = std::is_same_v<decltype(Terms::a), SplitStencils>;

template <class Terms>
void store_by_site(const Box& box, const Terms& terms, Cells out) {
  const auto store_one = KOKKOS_LAMBDA(int pair, int parity, int j) {
    const Site at = terms.a.order.site(pair, parity, j);
    out(at.i, j) = terms.with(terms.a(at), at.i, j);
  };
  share_or_launch(
      box, [&](const Box& part) { for_each_cell_in_pairs("halolab::residual", part, store_one); });
}

// Calls `reduce(part, terms)` on parts that cover the box, perhaps from several threads. With the
// colours apart, the loops vectorise only if a few terms at a time are stored first.
template <class Terms, class Reduce>
void in_parts(const Box& box, const Terms& terms, const Reduce& reduce) {
  if constexpr (!on_host || !has_colours_apart<Terms>) {
    reduce(box, terms);
  } else {
    for_each_band("halolab::residual", box, [&](const Box& band) {
      constexpr int at_a_time = 2048;
      alignas(64) std::array<double, at_a_time> memory;
      const int rows = std::max(at_a_time / band.x.size(), 1);
      for (int j = band.y.begin; j < band.y.end; j += rows) {
        for (int i = band.x.begin; i < band.x.end; i += at_a_time) {
          const Box part = band.within({{i, i + at_a_time}, {j, j + rows}});
          const Cells stored = Cells::over(memory.data(), part);
          store_by_site(part, terms, stored);
          reduce(part, stored);
        }
      }
    });
  }
}

template <class Terms>
Largest largest_of(const char* label, const Box& box, const Terms& terms) {
  Largest peak;
  std::mutex mutex;
  in_parts(box, terms, [&](const Box& part, const auto& some) {
    const Largest found = largest(label, part, some);
    const std::lock_guard lock(mutex);
    peak.join(found);
  });
  return peak;
}

template <class Terms>
void add_magnitudes(const Box& box, const Terms& terms, Summation<1>& summation) {
  summation.add(
      box, KOKKOS_LAMBDA(int i, int j) { return Kokkos::Array<double, 1>{fabs(terms(i, j))}; });
}

// Calls `use(terms)`, which gives them by cell.
template <template <class> class TermAt, class Use>
auto with_terms(const Level& level, const System& system, const Use& use) {
  return level.op().visit([&]<class Stencils>(const Stencils& a) {
    return use(TermAt<Stencils>{a, system.u.cells(), system.b.cells()});
  });
}

}  // namespace

void store_residual(Level& level, const System& system, const Field& result) {
  if (system.u_is_zero) return copy(system.b, result, level.tile());
  level.compute_with_halo(Work::residual, system.u, {.rings = 1}, [&](const Box& part, const Box&) {
    with_terms<ResidualAt>(level, system, [&]<class Terms>(const Terms& terms) {
      if constexpr (has_colours_apart<Terms>) {
        store_by_site(part, terms, result.cells());
      } else {
        store_terms(part, terms, result.cells());
      }
    });
  });
}

mpi::Located largest_residual(Level& level, const System& system) {
  const char* const label = "halolab::residual::largest";
  const int nx = level.geometry().x.cells;
  if (system.u_is_zero) return locate_largest(label, level.tile(), nx, system.b.cells());
  mpi::Located peak;
  level.compute_with_halo(Work::residual, system.u, {.rings = 1}, [&](const Box& part, const Box&) {
    if (part.empty()) return;
    peak.join(with_terms<ResidualAt>(level, system, [&](const auto& terms) {
      return locate(label, largest_of(label, part, terms), part, nx, terms);
    }));
  });
  return peak;
}

ResidualNorms residual_norms(Level& level, const System& system, double expected) {
  const char* const label = "halolab::residual::integral";
  level.exchange(system.u);
  return with_terms<ResidualAt>(level, system, [&](const auto& terms) {
    Summation<1> summation(label, expected);
    const auto add_all = [&] {
      in_parts(level.tile(), terms,
               [&](const Box& part, const auto& some) { add_magnitudes(part, some, summation); });
    };
    level.compute(Work::residual, add_all);
    Sums<1> sums;
    level.timed(Work::residual, [&] { sums = summation.finish(level.comm(), add_all); });
    return ResidualNorms{
        locate(label, sums.own_largest, level.tile(), level.geometry().x.cells, terms),
        sums.values[0] * level.geometry().cell_volume()};
  });
}

double roundoff_floor(Level& level, const System& system) {
  double operand = 0.0;
  level.compute(Work::residual, [&] {
    operand = with_terms<LargestOperandAt>(level, system, [&](const auto& terms) {
      return largest_of("halolab::residual::floor", level.tile(), terms).value();
    });
  });
  return 8 * 0x1p-53 * level.comm().reduced(operand, MPI_MAX);
}

}  // namespace halolab
