#pragma once

#include <array>
#include <cstddef>

#include "halolab/names.hpp"

namespace halolab {

enum class Side { left, right, bottom, top, bottom_left, top_right, bottom_right, top_left };

constexpr auto names(Side) {
  return std::array{"left",        "right",     "bottom",       "top",
                    "bottom-left", "top-right", "bottom-right", "top-left"};
}

inline constexpr std::array edges{Side::left, Side::right, Side::bottom, Side::top};

constexpr bool is_corner(Side side) { return side >= Side::bottom_left; }

// Opposite sides are enumerated in pairs.
constexpr Side opposite(Side side) { return static_cast<Side>(static_cast<int>(side) ^ 1); }

struct Offset {
  int x = 0;
  int y = 0;
};

// The step from a tile to its neighbour on that side.
constexpr Offset offset(Side side) {
  constexpr std::array<Offset, 8> steps{
      {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, 1}, {1, -1}, {-1, 1}}};
  return steps[static_cast<std::size_t>(side)];
}

// A value for each of the four edges.
template <class T>
struct PerEdge {
  std::array<T, 4> values{};

  constexpr T& operator[](Side edge) { return values[static_cast<std::size_t>(edge)]; }
  constexpr const T& operator[](Side edge) const { return values[static_cast<std::size_t>(edge)]; }
};

}  // namespace halolab
