#include "halolab/solver/multigrid/hierarchy.hpp"

#include <cstdlib>

namespace halolab {
namespace {

double knob(const char* name, double value) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atof(text) : value;
}
const int half_sweeps_down = knob("DOWN", 4);
const int half_sweeps_up = knob("UP", 4);
const int half_sweeps_fine = knob("FINE", 8);
const int half_sweeps_fmg = knob("FMG", 4);
const double fine_omega = knob("FOMEGA", 1.15);
const double smoothing_omega = knob("OMEGA", 1.15);

}  // namespace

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

mpi::Located Hierarchy::visit(int depth, System& system, Stages stages) {
  const Transfer transfer = coarse_[depth].transfer();
  // Along a single strong direction, plain Gauss-Seidel is already nearly exact.
  stages.omega = transfer.x.halves && transfer.y.halves ? (depth == 0 ? fine_omega : smoothing_omega) : 1.0;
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
  visit(depth, system, {.half_sweeps = half_sweeps_down, .restrict = true});
  correct_from_below(depth, /*full=*/false);
  const Colour first = symmetric_ ? Colour::black : Colour::red;
  visit(depth, system, {.prolong = true, .half_sweeps = half_sweeps_up, .first = first});
}

// A V-cycle that starts from the solution one level down.
void Hierarchy::full_cycle(int depth, System& system) {
  if (is_coarsest(depth)) return solve_coarsest(depth, system);
  visit(depth, system, {.restrict = true});
  correct_from_below(depth, /*full=*/true);
  visit(depth, system, {.prolong = true, .half_sweeps = half_sweeps_fmg, .restrict = true});
  correct_from_below(depth, /*full=*/false);
  visit(depth, system, {.prolong = true, .half_sweeps = half_sweeps_up});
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
      {.prolong = true, .half_sweeps = half_sweeps_fine, .measure = true, .restrict = true});
}

}  // namespace halolab
