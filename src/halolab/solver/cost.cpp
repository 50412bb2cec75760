#include "halolab/solver/cost.hpp"

#include <algorithm>
#include <cfloat>
#include <utility>

#include "halolab/solver/assembly/outer_faces.hpp"
#include "halolab/solver/methods/aggregation/hierarchy.hpp"

namespace halolab {
namespace {

// Predicts whether iterative refinement will run, which costs one more field. It is usual where k
// varies, and along so many cells that rounding u spoils its second differences.
bool will_likely_refine(const SolverShape& shape) {
  const double cells = std::max(shape.grid.x.cells, shape.grid.y.cells);
  return !has_fixed_count(shape.options) &&
         (shape.kind != OperatorKind::uniform ||
          DBL_EPSILON * cells * cells > 100 * shape.options.tolerance);
}

// The faces along the walls, each with a value and a flow. Those around regions are not known, and
// few.
Footprint walls_footprint(const SolverShape& shape, const Box& tile) {
  const auto walls = [](const Partition& cut) {
    return cut.periodic() ? 0.0 : cut.tiles() == 1 ? 2.0 : 1.0;
  };
  const double faces =
      walls(shape.decomposition.x) * tile.y.size() + walls(shape.decomposition.y) * tile.x.size();
  return Footprint::of_fields(faces * sizeof(OuterFace) / sizeof(double)) +
         Footprint::of_fields(faces, 2) + Footprint::of_fields(faces).untouched();
}

// Their sizes and sums, their weights where cells differ, and the levels that find them.
Footprint pockets_footprint(const MethodSpec& method, const SolverShape& shape) {
  if (!shape.has_holes) return {};
  const bool is_flat = shape.coordinates == Coordinates::planar && !shape.grid.is_graded();
  return shape.fields(is_flat ? 2 : 3) +
         (method.uses_aggregation ? Footprint{} : aggregation::footprint_of_levels(shape));
}

}  // namespace

Footprint solver_footprint(const MethodSpec& method, const SolverShape& shape) {
  const MethodMemory memory = method.memory(shape);
  SolverShape own = shape;
  if (memory.is_as_if_uniform) own.kind = OperatorKind::uniform;
  const bool refines = will_likely_refine(own);
  const Footprint base = refines ? shape.fields(1) : shape.fields(1).untouched();
  Footprint all =
      level_footprint(own, shape.tile(), memory.touches_spare, !memory.has_own_couplings) +
      memory.own + memory.scratch + shape.fields(shape.coefficient_fields) + base +
      walls_footprint(shape, shape.tile()) + pockets_footprint(method, shape);
  // The fields of k are freed before anything touches the base, or a u that starts from zero.
  const int touched_later = (refines ? 1 : 0) + (shape.has_guess ? 0 : 1);
  all.resident -= shape.fields(std::min(shape.conductivity_fields, touched_later)).resident;
  return all;
}

IterationWork work_of_iteration(const MethodSpec& method, const SolverOptions& options,
                                const Geometry& geometry, const Distribution& distribution,
                                CouplingSample couplings) {
  const std::int64_t usual = method.check_every;
  const auto iterations_a_check =
      static_cast<int>(std::min(options.check_every.value_or(usual), usual));
  IterationWork work{{{distribution, method.ghosts_at(distribution.halo)}},
                     /*reductions=*/1.0 / iterations_a_check};
  work.couplings = std::move(couplings);
  method.count_work(geometry, iterations_a_check, work);
  return work;
}

}  // namespace halolab
