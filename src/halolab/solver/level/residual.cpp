#include "halolab/solver/level/residual.hpp"

#include "halolab/field/largest.hpp"

namespace halolab {
namespace {

template <class Stencils>
ResidualAt<Stencils> residual_at(const Stencils& a, const System& system) {
  return {a, system.u.cells(), system.b.cells()};
}

template <class Term>
double integral_of_magnitude(const Level& level, const Term& term, double largest) {
  const auto magnitude = KOKKOS_LAMBDA(int i, int j) { return fabs(term(i, j)); };
  return integral("halolab::residual::integral", level, level.tile(), magnitude, largest);
}

template <class Stencils>
double largest_operand(const Box& box, const Stencils& a, Cells u, Cells b) {
  const auto operands = KOKKOS_LAMBDA(int i, int j) {
    return a(i, j).diagonal() * fabs(u(i, j)) + fabs(b(i, j));
  };
  return largest("halolab::residual::floor", box, operands).value();
}

}  // namespace

void store_residual(Level& level, const System& system, const Field& result) {
  if (system.u_is_zero) return copy(system.b, result, level.tile());
  level.compute_with_halo(Work::residual, system.u, {.rings = 1}, [&](const Box& part, const Box&) {
    level.op().visit(
        [&](const auto& a) { store_terms(part, residual_at(a, system), result.cells()); });
  });
}

mpi::Located largest_residual(Level& level, const System& system) {
  const char* const label = "halolab::residual::largest";
  const int nx = level.geometry().x.cells;
  if (system.u_is_zero) return locate_largest(label, level.tile(), nx, system.b.cells());
  mpi::Located peak;
  level.compute_with_halo(Work::residual, system.u, {.rings = 1}, [&](const Box& part, const Box&) {
    peak.join(level.op().visit(
        [&](const auto& a) { return locate_largest(label, part, nx, residual_at(a, system)); }));
  });
  return peak;
}

double residual_integral(Level& level, const System& system, double largest) {
  level.exchange(system.u);
  double total = 0.0;
  level.timed(Work::residual, [&] {
    total = level.op().visit([&](const auto& a) {
      return integral_of_magnitude(level, residual_at(a, system), largest);
    });
  });
  return total;
}

double roundoff_floor(Level& level, const System& system) {
  double operand = 0.0;
  level.compute(Work::residual, [&] {
    operand = level.op().visit([&](const auto& a) {
      return largest_operand(level.tile(), a, system.u.cells(), system.b.cells());
    });
  });
  return 8 * 0x1p-53 * level.comm().reduced(operand, MPI_MAX);
}

}  // namespace halolab
