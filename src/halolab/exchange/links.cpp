#include "halolab/exchange/links.hpp"

namespace halolab {

Links::Links(const Pattern& pattern, int rank) : columns_(pattern.decomposition.x.tiles()) {
  const Decomposition& tiles = pattern.decomposition;
  const auto index = tiles.index(rank);
  if (!index) return;
  index_ = *index;
  for (const Side side : all_sides) {
    const Offset step = offset(side);
    if (step.x != 0 && step.y != 0 && pattern.corners == Corners::without) break;
    const auto column = step.x != 0 ? tiles.x.next(index_.column, step.x) : index_.column;
    const auto row = step.y != 0 ? tiles.y.next(index_.row, step.y) : index_.row;
    if (!column || !row) continue;
    const int peer = tiles.rank_of({*column, *row});
    wraps_[side] = peer == rank;
    if (wraps_[side]) continue;
    const Box tile{tiles.x.range(index_.column), tiles.y.range(index_.row)};
    add(side, peer, pattern.sent(tile, side).cells());
  }
}

void Links::add(Side side, int peer, std::int64_t cells) {
  links_[size_++] = {side, peer, cells, cells_};
  slots_[side] = static_cast<std::uint8_t>(size_);
  cells_ += cells;
}

Links Links::only(const PerSide<bool>& kept) const {
  Links fewer = *this;
  fewer.slots_ = {};
  fewer.cells_ = fewer.size_ = 0;
  for (const Link& link : *this) {
    if (kept[link.side]) fewer.add(link.side, link.peer, link.cells);
  }
  return fewer;
}

int Links::position(Side side) const {
  return offset(side).x != 0 && columns_ > 1 ? index_.column : index_.row;
}

}  // namespace halolab
