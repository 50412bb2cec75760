#pragma once

#include <array>
#include <cstdint>

#include "halolab/exchange/pattern.hpp"

namespace halolab {

// A side of a tile with another rank beyond it. An exchange sends one message each way.
struct Link {
  Side side = Side::left;
  int peer = 0;
  std::int64_t bytes = 0;   // of the cells in either message
  std::int64_t room = 0;    // for those, up to a whole double, and for any stamp behind them
  std::int64_t offset = 0;  // of that room in a buffer that holds all of the tile's messages

  // One rank can be the peer on several sides, so a tag is the direction in which a message goes.
  int send_tag() const { return static_cast<int>(side); }
  int receive_tag() const { return static_cast<int>(opposite(side)); }
};

// One rank's links, in the order of their sides.
class Links {
 public:
  Links(const Pattern& pattern, int rank);

  // The same tile, with the links on only these sides.
  Links only(const PerSide<bool>& kept) const;

  const Link* begin() const { return links_.data(); }
  const Link* end() const { return begin() + size_; }
  int size() const { return size_; }
  std::int64_t room() const { return room_; }  // of that buffer
  bool have_stamps() const { return have_stamps_; }

  // Null where the side has no link.
  const Link* on(Side side) const { return slots_[side] > 0 ? &links_[slots_[side] - 1] : nullptr; }
  // Whether the tile is its own neighbour on this side, and so copies instead of sending.
  bool wraps(Side side) const { return wraps_[side]; }
  // The tile's place in the line of tiles that runs towards this side.
  int position(Side side) const;

 private:
  void add(Side side, int peer, std::int64_t bytes);

  std::array<Link, all_sides.size()> links_;
  PerSide<std::uint8_t> slots_;
  PerSide<bool> wraps_;
  int size_ = 0;
  std::int64_t room_ = 0;
  bool have_stamps_;
  TileIndex index_;
  int columns_;
};

}  // namespace halolab
