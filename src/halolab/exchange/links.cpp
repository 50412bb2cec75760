#include "halolab/exchange/links.hpp"

#include "halolab/exchange/stamp.hpp"

namespace halolab {
namespace {

std::int64_t rounded_up(std::int64_t bytes, std::int64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

Links::Links(const Pattern& pattern, int rank)
    : have_stamps_(pattern.payload.has_room_for_stamp), columns_(pattern.decomposition.x.tiles()) {
  const Decomposition& tiles = pattern.decomposition;
  const auto index = tiles.index(rank);
  if (!index) return;
  index_ = *index;
  for (const Side side : all_sides) {
    if (!pattern.uses(side)) continue;
    const Offset step = offset(side);
    const auto column = step.x != 0 ? tiles.x.next(index_.column, step.x) : index_.column;
    const auto row = step.y != 0 ? tiles.y.next(index_.row, step.y) : index_.row;
    if (!column || !row) continue;
    const int peer = tiles.rank_of({*column, *row});
    if (peer == no_rank || (is_corner(side) && pattern.relays_corner(index_, {*column, *row})))
      continue;
    wraps_[side] = peer == rank;
    if (!wraps_[side]) add(side, peer, pattern.bytes(index_, side));
  }
}

// Each message starts on a cache line, which it shares with no other.
void Links::add(Side side, int peer, std::int64_t bytes) {
  constexpr int line_bytes = 64;
  const std::int64_t room =
      rounded_up(bytes, sizeof(double)) + (have_stamps_ ? int{sizeof(Stamp)} : 0);
  links_[size_++] = {side, peer, bytes, room, room_};
  slots_[side] = static_cast<std::uint8_t>(size_);
  room_ += rounded_up(room, line_bytes);
}

Links Links::only(const PerSide<bool>& kept) const {
  Links fewer = *this;
  fewer.slots_ = {};
  fewer.room_ = fewer.size_ = 0;
  for (const Link& link : *this) {
    if (kept[link.side]) fewer.add(link.side, link.peer, link.bytes);
  }
  return fewer;
}

int Links::position(Side side) const {
  return offset(side).x != 0 && columns_ > 1 ? index_.column : index_.row;
}

}  // namespace halolab
