#include "halolab/exchange/pattern.hpp"

namespace halolab {
namespace {

Box in_row(int row, const Range& columns) { return {columns, {row, row + 1}}; }

// In doubles.
Range place_of_bundle(const Pattern& pattern, const Box& tile, Side wanted) {
  Range place;
  for (const Side side : all_sides) {
    const std::int64_t bytes =
        pattern.stamp_bytes() + rim(tile, side, pattern.halo).cells() * pattern.bundled_bytes;
    place = {place.end,
             place.end + static_cast<int>((bytes + sizeof(double) - 1) / sizeof(double))};
    if (side == wanted) break;
  }
  return place;
}

}  // namespace

Box Pattern::sent(const Box& tile, Side side) const {
  if (lists) return in_row(Lists::outgoing_row(side), {0, lists->length(side)});
  return bundled_bytes > 0 ? in_row(0, place_of_bundle(*this, tile, side)) : rim(tile, side, halo);
}

Box Pattern::received(const Box& tile, Side side) const {
  if (lists) return in_row(Lists::incoming_row(side), {0, lists->length(side)});
  return bundled_bytes > 0 ? in_row(1, place_of_bundle(*this, tile, side))
                           : ghosts(tile, side, halo);
}

Box Pattern::field_tile(int rank) const {
  if (lists) return lists->rows();
  const Box tile = decomposition.tile(rank);
  if (bundled_bytes == 0) return tile;
  return {{0, place_of_bundle(*this, tile, all_sides.back()).end}, {0, 2}};
}

}  // namespace halolab
