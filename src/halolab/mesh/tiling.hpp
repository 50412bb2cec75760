#pragma once

#include <cstdint>
#include <vector>

namespace halolab {

// A way to arrange the ranks over a grid.
struct Tiling {
  int px = 1;
  int py = 1;
  std::int64_t traffic = 0;  // cells sent between ranks in one exchange of width 1

  std::int64_t dropped(int ranks) const { return std::int64_t{px} * py - ranks; }
};

// Every px × py = ranks that leaves no tile empty, least traffic first. Among equals, fewer columns
// come first, because rows are contiguous in memory.
std::vector<Tiling> tilings(int nx, int ny, int ranks, bool periodic_x, bool periodic_y);

// Of the counts of ranks that have a tiling of at most nx × ny, the next below `ranks` and the next
// above, as far as there are such.
std::vector<std::int64_t> nearest_rank_counts(int nx, int ny, int ranks);

}  // namespace halolab
