#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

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

// What all ranks have in common of one array.
struct ArrayShape {
  std::int64_t cell_bytes = sizeof(double);
  Halo halo{};
};

// The bytes in the messages of any tile.
struct Payload {
  struct Edge {
    std::int64_t per_cell = 0;  // along the edge
    std::int64_t fixed = 0;
  };

  Edge left_and_right{};
  Edge bottom_and_top{};
  std::int64_t corner = 0;
  bool has_single_rows = false;  // a message to bottom or top is one row of one array
  bool has_room_for_stamp = false;
  int arrays = 1;

  static Payload of(std::span<const ArrayShape> arrays);
};

// The directions that one run of the mode serves.
enum class Axes { both, x, y, diagonals };

// What decides the messages of an exchange, on all ranks. It needs no MPI.
struct Pattern {
  const Decomposition& decomposition;
  Halo halo{};  // a direction in which it is 0 has no messages
  Ghosts ghosts = Ghosts::without_corners;
  Corners corners = Corners::messages;  // never `automatic`
  Payload payload = Payload::of(std::array{ArrayShape{sizeof(double), halo}});
  Axes axes = Axes::both;

  // The parts that run one after another: the whole, or two in phases. A corner that a dropped tile
  // would have relayed goes straight to its neighbour, in a third.
  std::vector<Pattern> phases() const;
  bool uses(Side side) const;
  // Whether two tiles that touch at a corner get each other's cells from the tiles between them.
  bool relays_corner(const TileIndex& tile, const TileIndex& diagonal) const;
  bool has_messages() const;
  // Whether a tile's messages to bottom and top take in its ghost columns on this side.
  bool forwards_ghosts(int tile_column, Side left_or_right) const;
  // Of the message that a tile sends to a side, and of the one that it gets back.
  std::int64_t bytes(const TileIndex& tile, Side side) const;
};

// Of one field of doubles, with the corners filled as the options ask.
Pattern pattern_for(const Decomposition& tiles, const Halo& halo, Ghosts needed,
                    const ExchangeOptions& options);

// Throws if the halo is wider than the narrowest tile in a direction that has neighbours.
void require_halo_fits(const Decomposition& tiles, const Halo& halo);

}  // namespace halolab
