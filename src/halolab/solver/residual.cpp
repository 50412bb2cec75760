#include "halolab/solver/residual.hpp"

#include "halolab/field/largest.hpp"

namespace halolab {
namespace {

template <class Stencils>
struct ResidualAt {
  Stencils a;
  Cells u;
  Cells b;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const {
    return residual(a(i, j), cross_at(u, i, j), b(i, j));
  }
};

template <class Stencils>
ResidualAt<Stencils> residual_at(const Stencils& a, const System& system) {
  return {a, system.u.cells(), system.b.cells()};
}

template <class Term>
void store_terms(const Box& box, const Term& term, Cells out) {
  for_each_cell(
      "halolab::residual::store", box, KOKKOS_LAMBDA(int i, int j) { out(i, j) = term(i, j); });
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
  level.compute_with_halo(Work::residual, system.u, 1, [&](const Box& part, const Box&) {
    level.op().visit(
        [&](const auto& a) { store_terms(part, residual_at(a, system), result.cells()); });
  });
}

mpi::Located largest_residual(Level& level, const System& system) {
  mpi::Located peak;
  level.compute_with_halo(Work::residual, system.u, 1, [&](const Box& part, const Box&) {
    peak.join(level.op().visit([&](const auto& a) {
      return locate_largest("halolab::residual::largest", part, level.geometry().x.cells,
                            residual_at(a, system));
    }));
  });
  return peak;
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
