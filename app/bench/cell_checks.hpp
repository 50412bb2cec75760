#pragma once

#include "halolab/field/field.hpp"

// Known values in a field on the host, by which a benchmark checks what it moved.
namespace halolab::bench {

// Different for every cell of a periodic grid, and never zero.
inline double mark_of(const Box& grid, int i, int j) {
  return 1.0 + wrapped(i, grid.x.size()) + 1.0 * wrapped(j, grid.y.size()) * grid.x.size();
}

inline void mark_tile(const HostField& field, const Box& grid) {
  const Cells cells = field.cells();
  const Box& tile = field.tile();
  for (int j = tile.y.begin; j < tile.y.end; ++j) {
    for (int i = tile.x.begin; i < tile.x.end; ++i) cells(i, j) = mark_of(grid, i, j);
  }
}

// Whether `is_right(i, j, value)` holds throughout the box.
template <class Predicate>
bool all_cells(const HostField& field, const Box& box, const Predicate& is_right) {
  const Cells cells = field.cells();
  for (int j = box.y.begin; j < box.y.end; ++j) {
    for (int i = box.x.begin; i < box.x.end; ++i) {
      if (!is_right(i, j, cells(i, j))) return false;
    }
  }
  return true;
}

inline bool is_marked(const HostField& field, const Box& box, const Box& grid) {
  return all_cells(field, box,
                   [&](int i, int j, double value) { return value == mark_of(grid, i, j); });
}

}  // namespace halolab::bench
