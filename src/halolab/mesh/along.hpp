#pragma once

#include <array>

#include "halolab/mesh/box.hpp"
#include "halolab/mesh/side.hpp"

namespace halolab {

// One of the grid's two directions. A line is all the cells along it: a row, or a column.
enum class Along { x, y };

constexpr auto names(Along) { return std::array{"x", "y"}; }

inline constexpr std::array both_directions{Along::x, Along::y};

constexpr Along across(Along along) { return along == Along::x ? Along::y : Along::x; }
constexpr Side lower_side(Along along) { return along == Along::x ? Side::left : Side::bottom; }
constexpr Side upper_side(Along along) { return opposite(lower_side(along)); }

constexpr Along direction_of(Side edge) { return offset(edge).x != 0 ? Along::x : Along::y; }

template <class T>
struct PerDirection {
  T x{};
  T y{};
};

// The x or the y of a grid, a box, a decomposition, or anything else that has both.
template <class Pair>
constexpr auto& component(Pair& pair, Along along) {
  return along == Along::x ? pair.x : pair.y;
}

// These cells of these lines.
constexpr Box box_along(Along along, const Range& cells, const Range& lines) {
  return along == Along::x ? Box{cells, lines} : Box{lines, cells};
}

// The faces of these cells that a line along this direction crosses. A cell has the index of its
// lower face.
constexpr Box faces_of(Box cells, Along along) {
  ++component(cells, along).end;
  return cells;
}

}  // namespace halolab
