#include "halolab/solver/methods/geometric/hierarchy.hpp"

#include "halolab/solver/kernels/pipeline.hpp"

namespace halolab {

GeometricHierarchy::GeometricHierarchy(Level& finest, System& system)
    : finest_(finest), finest_system_(system) {
  for (Level* fine = &finest; can_coarsen(fine->geometry()); fine = &coarse_.back().level()) {
    coarse_.emplace_back(*fine, finest.op().medium());
  }
}

std::vector<TimedLevel*> GeometricHierarchy::coarse_levels() {
  std::vector<TimedLevel*> levels;
  for (CoarseLevel& coarse : coarse_) levels.push_back(&coarse.level());
  return levels;
}

mpi::Located GeometricHierarchy::visit(int depth, System& system, Visit kind) {
  const Stages stages = stages_of(kind, level(depth).geometry(), finest_.op().medium());
  return run_stages(level(depth), system, stages, coarse_[depth].transfer());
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
  run_stages(level(depth), system, {.restrict = true}, coarse_[depth].transfer());
  correct_from_below(depth, /*full=*/true);
  visit(depth, system, Visit::first);
  correct_from_below(depth, /*full=*/false);
  visit(depth, system, Visit::up);
}

void GeometricHierarchy::precondition(Field& z, const Field& r) {
  System correction{
      .u = z, .spare = finest_system_.spare, .b = r, .u_is_zero = true, .b_lacks_halo = true};
  v_cycle(0, correction);
  finest_system_.spare = correction.spare;
  z = correction.u;
}

mpi::Located GeometricHierarchy::restrict_residual() {
  if (is_coarsest(0)) return run_stages(finest_, finest_system_, {.measure = true});
  return run_stages(finest_, finest_system_, {.measure = true, .restrict = true},
                    coarse_[0].transfer());
}

mpi::Located GeometricHierarchy::cycle(bool full) {
  if (is_coarsest(0)) {
    solve_coarsest(0, finest_system_);
    return restrict_residual();
  }
  correct_from_below(0, full);
  return visit(0, finest_system_, Visit::finest);
}

}  // namespace halolab
