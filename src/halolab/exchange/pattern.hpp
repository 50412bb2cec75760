#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "halolab/exchange/options.hpp"
#include "halolab/mesh/decomposition.hpp"

namespace halolab {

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

// What decides the messages of an exchange. They are the rims of a field, or lists, or bundles.
struct Pattern {
  const Decomposition& decomposition;
  int halo = 1;
  Corners corners = Corners::without;
  std::optional<Lists> lists{};
  // A bundle has a stamp, and then so many bytes for each cell of a rim. Bundles lie end to end in
  // a field of their own, with a row for those that go and a row for those that come.
  std::int64_t bundled_bytes = 0;

  // The bytes of a message that hold no cells.
  std::int64_t stamp_bytes() const { return bundled_bytes > 0 ? std::int64_t{sizeof(double)} : 0; }

  // Where a message lies in the field that this tile exchanges.
  Box sent(const Box& tile, Side side) const;
  Box received(const Box& tile, Side side) const;
  // That field's own tile and halo.
  Box field_tile(int rank) const;
  int field_halo() const { return lists || bundled_bytes > 0 ? 0 : halo; }
};

}  // namespace halolab
