#include "halolab/solver/needs.hpp"

#include "halolab/field/field.hpp"

namespace halolab {
Method chosen_method(const SolverOptions& options, bool varying_k) {
  if (options.method != Method::automatic) return options.method;
  return varying_k ? Method::cg : Method::multigrid;
}

bool has_levels(const SolverOptions& options, bool varying_k) {
  const Method method = chosen_method(options, varying_k);
  return method == Method::multigrid ||
         (method == Method::cg && options.preconditioner == Preconditioner::multigrid);
}

// A ring for each half-sweep of a visit to a level, one for the residual and one for restriction.
int fastest_halo(const SolverOptions& options, bool varying_k) {
  if (aggregates(options, varying_k)) return 1;  // its chains of loops need no more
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
  return halo > 1 || (has_levels(options, varying_k) && !varying_k) ? Corners::with
                                                                    : Corners::without;
}

}  // namespace halolab
