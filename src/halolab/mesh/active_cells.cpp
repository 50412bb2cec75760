#include "halolab/mesh/active_cells.hpp"

#include <algorithm>
#include <utility>

namespace halolab {

ActiveCells::ActiveCells(const Box& grid, std::vector<CellRun> runs)
    : grid_(grid), runs_(std::move(runs)) {
  for (const CellRun& run : runs_) count_ += run.x.size();
}

std::vector<CellRun> ActiveCells::runs_of_row(int row) const {
  if (are_all()) return {{row, grid_.x}};
  const auto [first, last] =
      std::equal_range(runs_.begin(), runs_.end(), CellRun{row, {}},
                       [](const CellRun& a, const CellRun& b) { return a.row < b.row; });
  return {first, last};
}

std::vector<CellRun> ActiveCells::runs_in(const Box& box, const Decomposition& tiles) const {
  const int nx = grid_.x.size();
  const Range columns = tiles.x.periodic() ? box.x : box.x.within(grid_.x);
  const Range rows = tiles.y.periodic() ? box.y : box.y.within(grid_.y);
  std::vector<CellRun> found;
  for (int row = rows.begin; row < rows.end; ++row) {
    const std::vector<CellRun> runs = runs_of_row(wrapped(row, grid_.y.size()));
    for (const int shift : {-nx, 0, nx}) {
      for (const CellRun& run : runs) {
        const Range part = Range{run.x.begin + shift, run.x.end + shift}.within(columns);
        if (!part.empty()) found.push_back({row, part});
      }
    }
  }
  return found;
}

// A run only marks its two ends, so the time does not grow with the tiles that it crosses.
std::vector<std::int64_t> ActiveCells::count_by_tile(const Partition& x, const Partition& y) const {
  std::vector<std::int64_t> counts(static_cast<std::size_t>(x.tiles()) * y.tiles());
  // Along a fine coast most runs lie in the tile of the one before, and so need no search.
  auto column_of = [&x, latest = 0](int cell) mutable {
    if (!x.range(latest).contains(cell)) latest = x.tile_of_cell(cell);
    return latest;
  };
  auto run = runs_.begin();
  for (int row = 0; row < y.tiles(); ++row) {
    std::int64_t* const of_row = &counts[static_cast<std::size_t>(row) * x.tiles()];
    // Each run counts from the left edge of its first tile to the left edge of its last one.
    std::vector<int> more_runs_from(x.tiles());
    if (are_all()) more_runs_from[0] = y.range(row).size();
    for (; !are_all() && run != runs_.end() && run->row < y.range(row).end; ++run) {
      const int first = column_of(run->x.begin);
      const int last = column_of(run->x.end - 1);
      ++more_runs_from[first];
      --more_runs_from[last];
      of_row[first] -= run->x.begin - x.range(first).begin;
      of_row[last] += run->x.end - x.range(last).begin;
    }
    std::int64_t crossing = 0;
    for (int column = 0; column < x.tiles(); ++column) {
      crossing += more_runs_from[column];
      of_row[column] += crossing * x.range(column).size();
    }
  }
  return counts;
}

std::int64_t ActiveCells::most_in_a_tile(const Partition& x, const Partition& y) const {
  const std::vector<std::int64_t> counts = count_by_tile(x, y);
  return *std::max_element(counts.begin(), counts.end());
}

}  // namespace halolab
