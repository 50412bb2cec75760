// The methods that take a step of flexible CG, or of steepest descent, after each multigrid cycle.
#include "halolab/solver/methods/aggregation/cost.hpp"
#include "halolab/solver/methods/geometric/cost.hpp"
#include "halolab/solver/methods/krylov/flexible_cg.hpp"
#include "halolab/solver/methods/krylov/krylov.hpp"

namespace halolab {
namespace {

constexpr int vectors_of_cg = 3;  // r, p and z

// The dot products share a reduction. A singular residual also loses its mean.
void count_cg_step(const Geometry& geometry, IterationWork& work) {
  WorkCounter(geometry, work.levels.front())
      .chains(/*exchanges=*/3, /*passes=*/3.5, /*updates=*/10);
  work.reductions += geometry.singular() ? 2 : 1;
}

MethodMemory memory_with_geometric(const SolverShape& shape) {
  return {.touches_spare = !shape.can_work_in_place(),
          .own = shape.fields(vectors_of_cg) + geometric_footprint(shape),
          .scratch = wavefront_footprint(shape, /*half_sweeps=*/4)};
}

void count_with_geometric(const Geometry& geometry, int, IterationWork& work) {
  count_cg_step(geometry, work);
  count_geometric_cycle(geometry, /*as_preconditioner=*/true, work);
}

// The spare serves to estimate the error.
MethodMemory memory_with_aggregation(const SolverShape& shape) {
  return {.touches_spare = !shape.can_work_in_place() || !has_fixed_count(shape.options),
          .own = shape.fields(vectors_of_cg) + aggregation::footprint_of_levels(shape)};
}

void count_with_aggregation(const Geometry& geometry, int, IterationWork& work) {
  count_cg_step(geometry, work);
  aggregation::count_cycle(geometry, work);
}

}  // namespace

MethodSpec cg_with_geometric_multigrid() {
  return {.name = Method::cg,
          .halo = 8,
          .check_every = 1,
          .saved_fields = 3,
          .reads_corners = true,
          .memory = memory_with_geometric,
          .count_work = count_with_geometric,
          .make = make_flexible_cg};
}

// Its chains of loops need no wider halo.
MethodSpec cg_with_aggregation() {
  return {.name = Method::cg,
          .halo = 1,
          .check_every = 1,
          .saved_fields = 3,
          .uses_aggregation = true,
          .memory = memory_with_aggregation,
          .count_work = count_with_aggregation,
          .make = make_flexible_cg};
}

MethodSpec aggregation_multigrid() {
  MethodSpec spec = cg_with_aggregation();
  spec.name = Method::multigrid;
  spec.make = make_steepest_descent;
  return spec;
}

}  // namespace halolab
