#include "halolab/mesh/tiling.hpp"

#include <algorithm>
#include <tuple>

namespace halolab {

std::vector<Tiling> tilings(int nx, int ny, int ranks, bool periodic_x, bool periodic_y) {
  const auto cuts = [](int tiles, bool periodic) -> std::int64_t {
    return periodic && tiles > 1 ? tiles : tiles - 1;
  };
  std::vector<Tiling> found;
  const auto consider = [&](int px, int py) {
    if (px > nx || py > ny) return;
    found.push_back({px, py, 2 * (cuts(px, periodic_x) * ny + cuts(py, periodic_y) * nx)});
  };
  for (int factor = 1; factor <= ranks / factor; ++factor) {
    if (ranks % factor != 0) continue;
    consider(factor, ranks / factor);
    if (factor != ranks / factor) consider(ranks / factor, factor);
  }
  std::sort(found.begin(), found.end(), [](const Tiling& a, const Tiling& b) {
    return std::tie(a.traffic, a.px) < std::tie(b.traffic, b.px);
  });
  return found;
}

std::vector<std::int64_t> nearest_rank_counts(int nx, int ny, int ranks) {
  std::int64_t below = 0;
  std::int64_t above = 0;
  // Every count also has a tiling whose fewer tiles lie along the shorter direction.
  const auto [shorter, longer] = std::minmax<std::int64_t>({nx, ny});
  for (std::int64_t few = 1; few <= shorter && (few - 1) * (few - 1) <= ranks; ++few) {
    below = std::max(below, few * std::min((ranks - 1) / few, longer));
    const std::int64_t many = ranks / few + 1;
    if (many <= longer && (above == 0 || few * many < above)) above = few * many;
  }
  std::vector counts{below, above};
  std::erase(counts, 0);
  return counts;
}

}  // namespace halolab
