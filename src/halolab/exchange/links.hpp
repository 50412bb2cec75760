#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "halolab/exchange/options.hpp"
#include "halolab/field/padding.hpp"
#include "halolab/mesh/decomposition.hpp"

namespace halolab {

// A side of a tile with another rank beyond it. An exchange sends one message each way.
struct Link {
  Side side = Side::left;
  int peer = 0;
  std::int64_t cells = 0;   // of either message
  std::int64_t offset = 0;  // of those cells in a buffer that holds all of the tile's messages

  std::int64_t bytes() const { return cells * std::int64_t{sizeof(double)}; }
  // One rank can be the peer on several sides, so a tag is the direction in which a message goes.
  int send_tag() const { return static_cast<int>(side); }
  int receive_tag() const { return static_cast<int>(opposite(side)); }
};

inline constexpr std::array all_sides{Side::left,         Side::right,       Side::bottom,
                                      Side::top,          Side::bottom_left, Side::top_right,
                                      Side::bottom_right, Side::top_left};

template <class T>
struct PerSide {
  std::array<T, all_sides.size()> values{};

  T& operator[](Side side) { return values[static_cast<std::size_t>(side)]; }
  const T& operator[](Side side) const { return values[static_cast<std::size_t>(side)]; }
};

// Messages that are lists of values, not rims of a tile. They lie in a field of their own, without
// a halo: a row for the list that goes to each edge, and a row for the one that comes from it.
struct Lists {
  int left_and_right = 1;  // values in each
  int bottom_and_top = 1;

  int length(Side edge) const { return offset(edge).x != 0 ? left_and_right : bottom_and_top; }
  Box rows() const { return {{0, std::max(left_and_right, bottom_and_top)}, {0, 8}}; }
  static constexpr int outgoing_row(Side edge) { return static_cast<int>(edge); }
  static constexpr int incoming_row(Side edge) { return 4 + static_cast<int>(edge); }
};

// What decides the messages of an exchange.
struct Pattern {
  const Decomposition& decomposition;
  int halo = 1;
  Corners corners = Corners::without;
  Padding padding = Padding::to_lines;
  std::optional<Lists> lists{};

  // Where a message lies in the field that this tile exchanges.
  Box sent(const Box& tile, Side side) const {
    return lists ? list(side, Lists::outgoing_row(side)) : rim(tile, side, halo);
  }
  Box received(const Box& tile, Side side) const {
    return lists ? list(side, Lists::incoming_row(side)) : ghosts(tile, side, halo);
  }
  // That field's own tile and halo.
  Box field_tile(int rank) const { return lists ? lists->rows() : decomposition.tile(rank); }
  int field_halo() const { return lists ? 0 : halo; }
  Box list(Side side, int row) const { return {{0, lists->length(side)}, {row, row + 1}}; }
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
  std::int64_t cells() const { return cells_; }

  // Null where the side has no link.
  const Link* on(Side side) const { return slots_[side] > 0 ? &links_[slots_[side] - 1] : nullptr; }
  // Whether the tile is its own neighbour on this side, and so copies instead of sending.
  bool wraps(Side side) const { return wraps_[side]; }
  // The tile's place in the line of tiles that runs towards this side.
  int position(Side side) const;

 private:
  void add(Side side, int peer, std::int64_t cells);

  std::array<Link, all_sides.size()> links_;
  PerSide<std::uint8_t> slots_;
  PerSide<bool> wraps_;
  int size_ = 0;
  std::int64_t cells_ = 0;
  TileIndex index_;
  int columns_;
};

}  // namespace halolab
