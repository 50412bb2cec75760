#pragma once

#include <Kokkos_Core.hpp>

#include "halolab/field/array.hpp"
#include "halolab/solver/model/equation.hpp"

namespace halolab::aggregation {

// Blocks of 2 x 2 cells are the cells of the next level. These are the ones that begin in `cells`,
inline Box blocks_beginning_in(const Box& cells) {
  return {{(cells.x.begin + 1) >> 1, (cells.x.end + 1) >> 1},
          {(cells.y.begin + 1) >> 1, (cells.y.end + 1) >> 1}};
}

// and these are all that have a cell in it.
inline Box blocks_touching(const Box& cells) {
  if (cells.empty()) return {};
  return {{cells.x.begin >> 1, (cells.x.end + 1) >> 1},
          {cells.y.begin >> 1, (cells.y.end + 1) >> 1}};
}

KOKKOS_FORCEINLINE_FUNCTION Box cells_of(const Box& blocks) {
  return {{2 * blocks.x.begin, 2 * blocks.x.end}, {2 * blocks.y.begin, 2 * blocks.y.end}};
}

// The cells of the finest level whose parents a rank lists, row by row.
inline Box covered_by_parents(const Box& tile) { return tile.grown(2); }

// A value for each cell of a box, on the host. It starts out unset.
template <class T>
class CellTable {
 public:
  explicit CellTable(const Box& box)
      : memory_(make_unset_array<T>("cells", box.cells())),
        cells_(BasicCells<T>::over(memory_.data(), box)) {}

  T& operator()(int i, int j) const { return cells_(i, j); }
  const HostArray<T>& memory() const { return memory_; }

 private:
  HostArray<T> memory_;
  BasicCells<T> cells_;
};

}  // namespace halolab::aggregation
