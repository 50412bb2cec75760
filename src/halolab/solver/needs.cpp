#include "halolab/solver/needs.hpp"

#include "halolab/field/field.hpp"
#include "halolab/solver/geometry.hpp"

namespace halolab {
namespace {

bool has_levels(const SolverOptions& options, bool varying_k) {
  const Method method = chosen_method(options, varying_k);
  return method == Method::multigrid ||
         (method == Method::cg && options.preconditioner == Preconditioner::multigrid);
}

// Relative to the finest: 4/3 for square cells, and up to 2 where only one direction coarsens.
double size_of_all_levels(const Grid& grid) {
  const auto stored = [](const Geometry& level) {
    return static_cast<double>(storage_box(level.box(), 1).cells());
  };
  const Geometry finest = finest_geometry(grid, {});
  double total = stored(finest);
  for (Geometry level = finest; can_coarsen(level);) {
    level = coarsened(level);
    total += stored(level);
  }
  return total / stored(finest);
}

}  // namespace

Method chosen_method(const SolverOptions& options, bool varying_k) {
  if (options.method != Method::automatic) return options.method;
  return varying_k ? Method::cg : Method::multigrid;
}

// A ring for each half-sweep of a visit to a level, one for the residual and one for restriction.
int fastest_halo(const SolverOptions& options, bool varying_k) {
  switch (chosen_method(options, varying_k)) {
    case Method::multigrid:
      return 10;
    case Method::cg:
      return has_levels(options, varying_k) ? 8 : 1;
    default:
      return on_host ? 16 : 8;
  }
}

Corners corners_needed(const SolverOptions& options, bool varying_k, int halo) {
  return halo > 1 || has_levels(options, varying_k) ? Corners::with : Corners::without;
}

double fields_held(const SolverOptions& options, bool varying_k, const Grid& grid) {
  const bool levels = has_levels(options, varying_k);
  const double a_level = varying_k ? 5 : 3;  // u, its spare and b; the couplings along x and y
  const double krylov = chosen_method(options, varying_k) != Method::cg ? 0 : levels ? 3 : 2;
  return a_level * (levels ? size_of_all_levels(grid) : 1.0) + krylov + (varying_k ? 1 : 0);
}

}  // namespace halolab
