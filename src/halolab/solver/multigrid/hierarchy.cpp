#include "halolab/solver/multigrid/hierarchy.hpp"

#include "halolab/solver/needs.hpp"

namespace halolab {

Hierarchy::Hierarchy(Level& finest, Prolongation prolongation, double k)
    : finest_(finest), symmetric_(prolongation == Prolongation::constant) {
  for (Level* fine = &finest; can_coarsen(fine->geometry()); fine = &coarse_.back().level()) {
    coarse_.emplace_back(*fine, prolongation, k);
  }
}

std::vector<Level*> Hierarchy::coarse_levels() {
  std::vector<Level*> levels;
  for (CoarseLevel& coarse : coarse_) levels.push_back(&coarse.level());
  return levels;
}

int Hierarchy::half_sweeps(int depth) const { return half_sweeps_each_way(depth, symmetric_); }

mpi::Located Hierarchy::visit(int depth, System& system, Stages stages) {
  const Transfer transfer = coarse_[depth].transfer();
  if (transfer.x.halves && transfer.y.halves) {
    stages.omega = symmetric_ ? 1.3 : 1.14;
  } else if (!symmetric_ && stages.restrict && stages.half_sweeps > 0) {
    // Sweeps leave the residual on one colour, which is off centre in a pair of children. Half a
    // step more shares it with the other colour, and so turns the sum into full weighting.
    ++stages.half_sweeps;
    stages.last_damping = 0.5;
  }
  return run_stages(level(depth), system, stages, transfer);
}

// It has one cell, or up to four in a singular problem. An odd count keeps the cycle symmetric.
void Hierarchy::solve_coarsest(int depth, System& system) {
  const bool one_cell = level(depth).geometry().box().cells() == 1;
  run_stages(level(depth), system, {.half_sweeps = one_cell ? 1 : 7});
}

void Hierarchy::correct_from_below(int depth, bool full) {
  CoarseLevel& below = coarse_[depth];
  below.receive_residual();
  if (!below.level().tile().empty()) {
    full ? full_cycle(depth + 1, below.system()) : v_cycle(depth + 1, below.system());
  }
  below.return_correction();
}

void Hierarchy::v_cycle(int depth, System& system) {
  if (is_coarsest(depth)) return solve_coarsest(depth, system);
  visit(depth, system, {.half_sweeps = half_sweeps(depth), .restrict = true});
  correct_from_below(depth, /*full=*/false);
  const Colour first = symmetric_ ? Colour::black : Colour::red;
  visit(depth, system, {.prolong = true, .half_sweeps = half_sweeps(depth), .first = first});
}

// A V-cycle that starts from the solution one level down.
void Hierarchy::full_cycle(int depth, System& system) {
  if (is_coarsest(depth)) return solve_coarsest(depth, system);
  visit(depth, system, {.restrict = true});
  correct_from_below(depth, /*full=*/true);
  visit(depth, system, {.prolong = true, .half_sweeps = half_sweeps(depth), .restrict = true});
  correct_from_below(depth, /*full=*/false);
  visit(depth, system, {.prolong = true, .half_sweeps = half_sweeps(depth)});
}

mpi::Located Hierarchy::restrict_residual(System& system) {
  if (is_coarsest(0)) return run_stages(finest_, system, {.measure = true});
  return visit(0, system, {.measure = true, .restrict = true});
}

mpi::Located Hierarchy::cycle(System& system, bool full) {
  if (is_coarsest(0)) {
    solve_coarsest(0, system);
    return restrict_residual(system);
  }
  correct_from_below(0, full);
  return visit(
      0, system,
      {.prolong = true, .half_sweeps = 2 * half_sweeps(0), .measure = true, .restrict = true});
}

}  // namespace halolab
