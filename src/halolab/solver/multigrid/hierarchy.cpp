#include "halolab/solver/multigrid/hierarchy.hpp"

#include "halolab/solver/needs.hpp"

namespace halolab {

Hierarchy::Hierarchy(Level& finest) : finest_(finest) {
  for (Level* fine = &finest; can_coarsen(fine->geometry()); fine = &coarse_.back().level()) {
    coarse_.emplace_back(*fine, finest.op().medium());
  }
}

std::vector<TimedLevel*> Hierarchy::coarse_levels() {
  std::vector<TimedLevel*> levels;
  for (CoarseLevel& coarse : coarse_) levels.push_back(&coarse.level());
  return levels;
}

mpi::Located Hierarchy::visit(int depth, System& system, Stages stages) {
  const Transfer transfer = coarse_[depth].transfer();
  if (transfer.x.halves && transfer.y.halves) {
    stages.omega = 1.14;
  } else if (stages.restrict && stages.half_sweeps > 0) {
    // Sweeps leave the residual on one colour, which is off centre in a pair of children. Half a
    // step more shares it with the other colour, and so turns the sum into full weighting.
    ++stages.half_sweeps;
    stages.last_damping = 0.5;
  }
  return run_stages(level(depth), system, stages, transfer);
}

// It has one cell, or up to four in a singular problem.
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
  visit(depth, system, {.half_sweeps = half_sweeps_each_way(depth), .restrict = true});
  correct_from_below(depth, /*full=*/false);
  visit(depth, system, {.prolong = true, .half_sweeps = half_sweeps_each_way(depth)});
}

// A V-cycle that starts from the solution one level down.
void Hierarchy::full_cycle(int depth, System& system) {
  if (is_coarsest(depth)) return solve_coarsest(depth, system);
  visit(depth, system, {.restrict = true});
  correct_from_below(depth, /*full=*/true);
  visit(depth, system,
        {.prolong = true, .half_sweeps = half_sweeps_each_way(depth), .restrict = true});
  correct_from_below(depth, /*full=*/false);
  visit(depth, system, {.prolong = true, .half_sweeps = half_sweeps_each_way(depth)});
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
  return visit(0, system,
               {.prolong = true,
                .half_sweeps = 2 * half_sweeps_each_way(0),
                .measure = true,
                .restrict = true});
}

}  // namespace halolab
