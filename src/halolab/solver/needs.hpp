#pragma once

#include "halolab/exchange/options.hpp"
#include "halolab/solver/model/options.hpp"

// What a job can know about its solver before it allocates anything.
namespace halolab {

Method chosen_method(const SolverOptions& options, bool varying);
bool has_levels(const SolverOptions& options, bool varying);
// Whether those levels are made by aggregation, and not geometric.
inline bool aggregates(const SolverOptions& options, bool varying) {
  return varying && has_levels(options, varying);
}
// Before it is clamped to the narrowest tile.
int fastest_halo(const SolverOptions& options, bool varying);
Corners corners_needed(const SolverOptions& options, bool varying, int halo);

// With both tolerances at zero, a solve runs its iterations and judges nothing.
inline bool has_fixed_count(const SolverOptions& options) {
  return options.tolerance == 0 && options.absolute_tolerance == 0;
}

// Unless the options say otherwise. For sweeps, that is whole passes at the usual halo widths.
constexpr int iterations_a_check(Method method, bool has_levels) {
  if (has_levels) return 1;
  return method == Method::cg ? 16 : 128;
}

}  // namespace halolab
