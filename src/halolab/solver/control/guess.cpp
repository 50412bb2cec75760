#include <cmath>

#include "halolab/solver/control/start.hpp"

namespace halolab {

void move_guess_to_datum(const Level& level, System& system, const Walls& walls,
                         const Reaction& reaction, const Pockets& pockets, double source_total) {
  const LiveCells held = pockets.held_cells();
  const Cells u = system.u.cells();
  const Extent& anchors = walls.anchored_u();
  const auto extent_of_guess = [&](int row_stride) {
    return system.u_is_zero ? Extent{0.0, 0.0}
                            : extent_of(level.comm(), level.tile(), u, row_stride, held);
  };
  const Extent sample = extent_of_guess(rows_a_sample);
  if (sample.magnitude() == 0 && anchors.magnitude() == 0) return;

  // A caller's guess is often all zeros, which is cheaper to see than to sum exactly.
  const bool needs_sum =
      !reaction.is_zero() && (sample.magnitude() > 0 || extent_of_guess(1).magnitude() > 0);
  const double reacting = needs_sum ? reaction.total({u}) : 0.0;
  // The constant that balances source and outflow is also the one that leaves the least error.
  const double shift = (source_total - walls.outflow({u}).net - reacting) /
                       (walls.conductance() + reaction.conductance());
  const auto is_far_off = [&](const Extent& guess) {
    return std::abs(shift) > 10 * (guess.range() + anchors.range());
  };
  if (!is_far_off(sample) || !is_far_off(extent_of_guess(1))) return;
  for_each_cell(
      "halolab::guess::shift", level.tile(), KOKKOS_LAMBDA(int i, int j) {
        if (held(i, j)) u(i, j) += shift;
      });
  system.u_is_zero = false;
}

}  // namespace halolab
