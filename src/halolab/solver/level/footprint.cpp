#include "halolab/solver/level/footprint.hpp"

namespace halolab {

Footprint level_footprint(const SolverShape& shape, const Box& tile, bool touches_spare) {
  const double field = stored_values(tile, shape.halo);
  const double width = tile.x.size();
  const double height = tile.y.size();
  const Footprint spare = Footprint::of_fields(field);
  const bool has_fields = shape.kind != OperatorKind::uniform;
  const Footprint couplings =
      Footprint::of_fields(has_fields ? stored_values(tile, shape.halo + 1) : width + height,
                           has_fields && shape.has_sinks ? 3 : 2);
  const double walls_or_weights = 2 * (width + height);
  const int columns = std::min(shape.decomposition.x.tiles() - 1, 2);
  const int rows = shape.halo > 1 ? std::min(shape.decomposition.y.tiles() - 1, 2) : 0;
  const double messages = 2 * shape.halo * (columns * height + rows * width);
  return Footprint::of_fields(field, 2) + couplings +
         Footprint::of_fields(walls_or_weights + messages) +
         (touches_spare ? spare : spare.untouched());
}

}  // namespace halolab
