#include "halolab/solver/methods/geometric/hierarchy.hpp"

#include "halolab/solver/kernels/pipeline.hpp"

namespace halolab {

GeometricHierarchy::GeometricHierarchy(Level& finest) : finest_(finest) {
  for (Level* fine = &finest; can_coarsen(fine->geometry()); fine = &coarse_.back().level()) {
    coarse_.emplace_back(*fine, finest.op().medium());
  }
}

std::vector<TimedLevel*> GeometricHierarchy::coarse_levels() {
  std::vector<TimedLevel*> levels;
  for (CoarseLevel& coarse : coarse_) levels.push_back(&coarse.level());
  return levels;
}

mpi::Located GeometricHierarchy::run(int depth, System& system, const Stages& stages) {
  return run_stages(level(depth), system, stages, coarse_[depth].transfer());
}

mpi::Located GeometricHierarchy::visit(int depth, System& system, Visit kind) {
  return run(depth, system, stages_of(kind, level(depth).geometry(), finest_.op().medium()));
}

void GeometricHierarchy::solve_coarsest(int depth, System& system) {
  run_stages(level(depth), system, stages_of_coarsest(level(depth).geometry()));
}

void GeometricHierarchy::correct_from_below(int depth, bool full) {
  CoarseLevel& below = coarse_[depth];
  below.receive_residual();
  if (!below.level().tile().empty()) {
    full ? full_cycle(depth + 1, below.system()) : v_cycle(depth + 1, below.system());
  }
  below.return_correction();
}

void GeometricHierarchy::v_cycle(int depth, System& system) {
  if (is_coarsest(depth)) return solve_coarsest(depth, system);
  visit(depth, system, Visit::down);
  correct_from_below(depth, /*full=*/false);
  visit(depth, system, Visit::up);
}

// A V-cycle that starts from the solution one level down.
void GeometricHierarchy::full_cycle(int depth, System& system) {
  if (is_coarsest(depth)) return solve_coarsest(depth, system);
  run(depth, system, {.restrict = true});
  correct_from_below(depth, /*full=*/true);
  visit(depth, system, Visit::first);
  correct_from_below(depth, /*full=*/false);
  visit(depth, system, Visit::up);
}

mpi::Located GeometricHierarchy::restrict_residual(System& system) {
  if (is_coarsest(0)) return run_stages(finest_, system, {.measure = true});
  return run(0, system, {.measure = true, .restrict = true});
}

mpi::Located GeometricHierarchy::cycle(System& system, bool full) {
  if (is_coarsest(0)) {
    solve_coarsest(0, system);
    return restrict_residual(system);
  }
  correct_from_below(0, full);
  return visit(0, system, Visit::finest);
}

}  // namespace halolab
