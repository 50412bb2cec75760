#include "halolab/solver/guess.hpp"

#include <cmath>

#include "halolab/field/statistics.hpp"

namespace halolab {

void centre_guess(const Level& level, const System& system) {
  if (!system.u_is_zero) remove_mean(level.comm(), system.u, system.u);
}

void move_guess_to_datum(const Level& level, System& system, const Walls& walls,
                         double source_total) {
  const Cells u = system.u.cells();
  const Extent& levels = walls.anchor_levels();
  const Extent guess =
      system.u_is_zero ? Extent{0.0, 0.0} : extent_of(level.comm(), level.tile(), u, rows_a_sample);
  if (guess.magnitude() == 0 && levels.magnitude() == 0) return;

  // The constant that balances source and outflow is also the one that leaves the least error.
  const double shift = (source_total - walls.outflow({u}).net) / walls.conductance();
  if (!(std::abs(shift) > 10 * (guess.range() + levels.range()))) return;
  for_each_cell(
      "halolab::guess::shift", level.tile(), KOKKOS_LAMBDA(int i, int j) { u(i, j) += shift; });
  system.u_is_zero = false;
}

}  // namespace halolab
