#include "halolab/exchange/layout.hpp"

namespace halolab {

Layout layout_of_tile(const Pattern& pattern, int rank, const ArrayShape& shape) {
  Layout layout;
  const auto index = pattern.decomposition.index(rank);
  if (!index) return layout;
  const Box tile = pattern.decomposition.tile(rank);
  const Box array = tile.grown(shape.halo);
  const auto patch_of = [&](const Box& cells) {
    return Patch{.first_byte = (cells.x.begin - array.x.begin) * shape.cell_bytes,
                 .row_bytes = cells.x.size() * shape.cell_bytes,
                 .first_row = cells.y.begin - array.y.begin,
                 .rows = cells.y.size()};
  };
  Box widened = tile;
  if (pattern.forwards_ghosts(index->column, Side::left)) widened.x.begin = array.x.begin;
  if (pattern.forwards_ghosts(index->column, Side::right)) widened.x.end = array.x.end;
  for (const Side side : all_sides) {
    const Box& known = offset(side).x == 0 ? widened : tile;
    layout.sent[side] = patch_of(rim(known, side, shape.halo));
    layout.received[side] = patch_of(ghosts(known, side, shape.halo));
  }
  return layout;
}

}  // namespace halolab
