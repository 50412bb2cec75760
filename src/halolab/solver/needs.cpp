#include "halolab/solver/needs.hpp"

#include "halolab/field/field.hpp"

namespace halolab {
Method chosen_method(const SolverOptions& options, bool varying) {
  if (options.method != Method::automatic) return options.method;
  return varying ? Method::cg : Method::multigrid;
}

bool has_levels(const SolverOptions& options, bool varying) {
  const Method method = chosen_method(options, varying);
  return method == Method::multigrid ||
         (method == Method::cg && options.preconditioner == Preconditioner::multigrid);
}

// A ring for each half-sweep of a visit to a level, one for the residual and one for restriction.
int fastest_halo(const SolverOptions& options, bool varying) {
  if (aggregates(options, varying)) return 1;  // its chains of loops need no more
  switch (chosen_method(options, varying)) {
    case Method::multigrid:
      return 10;
    case Method::cg:
      return has_levels(options, varying) ? 8 : 1;
    default:
      return on_host ? 16 : 8;
  }
}

Corners corners_needed(const SolverOptions& options, bool varying, int halo) {
  return halo > 1 || (has_levels(options, varying) && !varying) ? Corners::with : Corners::without;
}

}  // namespace halolab
