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

inline Box cells_of(int block_i, int block_j) {
  return cells_of({{block_i, block_i + 1}, {block_j, block_j + 1}});
}

inline bool parts_blocks(const Decomposition& tiles) {
  return tiles.x != tiles.x.with_cuts_at(2) || tiles.y != tiles.y.with_cuts_at(2);
}

// Unknowns merge across blocks only within a patch, a square of blocks that no tile parts. Patches
// begin at odd blocks, so that their borders lie inside the blocks of the next level, and no border
// holds a cluster apart for long.
struct Patches {
  int blocks = 1;  // along a side

  int first_block() const { return 1 % blocks; }
  // The blocks of the one that holds a block, in either direction.
  Range around(int block) const {
    const int begin = block - wrapped(block - first_block(), blocks);
    return {begin, begin + blocks};
  }
};

// A value for each cell of a box, on the host. It starts out unset.
template <class T>
class CellTable {
 public:
  explicit CellTable(const Box& box)
      : memory_(make_unset_array<T>("cells", box.cells())),
        cells_(BasicCells<T>::over(memory_.data(), box)) {}

  T& operator()(int i, int j) const { return cells_(i, j); }
  const BasicCells<T>& cells() const { return cells_; }
  const HostArray<T>& memory() const { return memory_; }

 private:
  HostArray<T> memory_;
  BasicCells<T> cells_;
};

}  // namespace halolab::aggregation
