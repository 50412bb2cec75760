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

}  // namespace halolab
