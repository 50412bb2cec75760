#include "halolab/solver/kernels/reference.hpp"

#include "halolab/field/largest.hpp"
#include "halolab/solver/level/residual.hpp"

namespace halolab::reference {
namespace {

template <class Stencils>
void jacobi_sweep(const Stencils& a, double omega, const Box& box, Cells u, Cells b, Cells next) {
  for_each_cell(
      "halolab::reference::jacobi", box, KOKKOS_LAMBDA(int i, int j) {
        next(i, j) =
            relaxed(a(i, j), relaxation_weight(a(i, j), omega), cross_at(u, i, j), b(i, j));
      });
}

template <class Stencils>
void relax_colour(const Stencils& a, double omega, Colour colour, const Box& box, Cells u,
                  Cells b) {
  for_each_cell(
      "halolab::reference::half_sweep", box, colour, KOKKOS_LAMBDA(int i, int j) {
        u(i, j) = relaxed(a(i, j), relaxation_weight(a(i, j), omega), cross_at(u, i, j), b(i, j));
      });
}

void add_correction(const Transfer& transfer, const Box& box, Cells u) {
  for_each_cell(
      "halolab::reference::prolong", box,
      KOKKOS_LAMBDA(int i, int j) { u(i, j) += transfer.prolonged(i, j); });
}

}  // namespace

void sum_into_parents(const Transfer& transfer, const Box& box, Cells r) {
  const Box parents{transfer.x.parents(box.x), transfer.y.parents(box.y)};
  for_each_cell(
      "halolab::reference::restrict", parents,
      KOKKOS_LAMBDA(int i, int j) { transfer.coarse_b(i, j) = transfer.restricted(r, i, j); });
}

void half_sweep(const Operator& op, const Relaxation& relaxation, Colour colour, const Box& box,
                Cells u, Cells b) {
  relaxation.for_each_part(box, [&](const Box& part, double omega) {
    if (omega != 0)
      op.visit_in_rows([&](const auto& a) { relax_colour(a, omega, colour, part, u, b); });
  });
}

void run_phase(Level& level, System& system, const Stages& stages, int n, Phase phase, Work work) {
  level.exchange(system.u);
  level.compute(work, [&] {
    half_sweep(level.op(), stages.relaxation_of(n, level.geometry().off_seams(), phase),
               static_cast<Colour>(stages.colour_of(n)), level.tile(), system.u.cells(),
               system.b.cells());
  });
}

mpi::Located run_stages(Level& level, System& system, const Stages& stages,
                        const Transfer& transfer) {
  const Box& tile = level.tile();
  if (stages.prolong) add_correction(transfer, tile, system.u.cells());
  for (int n = 0; n < stages.half_sweeps; ++n) {
    run_phase(level, system, stages, n, Phase::body, Work::smooth);
    if (level.geometry().has_seam())
      run_phase(level, system, stages, n, Phase::seams, Work::smooth);
  }
  if (!stages.needs_residual()) return {};

  const Field& r = system.spare;
  store_residual(level, system, r);
  if (stages.restrict) {
    level.exchange(r);  // a tile can end between two children
    sum_into_parents(transfer, tile, r.cells());
  }
  if (!stages.measure) return {};
  return locate_largest("halolab::reference::measure", tile, level.geometry().x.cells, r.cells());
}

void run_jacobi(Level& level, System& system, int sweeps, double omega) {
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    level.exchange(system.u);
    level.op().visit_in_rows([&](const auto& a) {
      jacobi_sweep(a, omega, level.tile(), system.u.cells(), system.b.cells(),
                   system.spare.cells());
    });
    system.take_spare();
  }
}

}  // namespace halolab::reference
