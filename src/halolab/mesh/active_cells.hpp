#pragma once

#include <cstdint>
#include <vector>

#include "halolab/mesh/decomposition.hpp"

namespace halolab {

// Cells side by side in one row.
struct CellRun {
  int row = 0;
  Range x;
};

// The cells of a grid that have work to do, as the sea does beside land. Kept as runs, a whole
// coastline is small enough for every rank to hold.
class ActiveCells {
 public:
  // All of them.
  explicit ActiveCells(const Box& grid) : grid_(grid), count_(grid.cells()) {}
  // The runs go row by row, and do not overlap.
  ActiveCells(const Box& grid, std::vector<CellRun> runs);

  std::int64_t count() const { return count_; }
  bool are_all() const { return count_ == grid_.cells(); }

  // The runs inside a box, row by row. The box may reach once across a periodic side of the tiles.
  std::vector<CellRun> runs_in(const Box& box, const Decomposition& tiles) const;
  // How many each tile has, by place.
  std::vector<std::int64_t> count_by_tile(const Partition& x, const Partition& y) const;
  std::int64_t most_in_a_tile(const Partition& x, const Partition& y) const;

 private:
  std::vector<CellRun> runs_of_row(int row) const;

  Box grid_;
  std::vector<CellRun> runs_;  // not needed if all cells are active
  std::int64_t count_ = 0;
};

}  // namespace halolab
