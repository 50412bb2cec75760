#include "check/check.hpp"
#include "halolab/mesh/tiling.hpp"

namespace halolab::check {

std::vector<Decomposition> arrangements(int ranks, int width, int height, int extra) {
  std::vector<Decomposition> found;
  for (const Tiling& tiling : tilings(ranks, ranks, ranks, false, false)) {
    const bool extreme = found.empty() || tiling.px == 1 || tiling.py == 1;
    if (ranks > largest_small_job && !extreme) continue;
    found.push_back({Partition::even(tiling.px * width + extra, tiling.px, false),
                     Partition::even(tiling.py * height + extra, tiling.py, false)});
  }
  return found;
}

std::string describe(const Decomposition& decomposition, int halo) {
  const auto& [x, y, rank_map] = decomposition;
  return fmt::format("{}x{} cells on {}x{} ranks, halo {}{}{}", x.cells(), y.cells(), x.tiles(),
                     y.tiles(), halo, x.periodic() ? ", periodic in x" : "",
                     y.periodic() ? ", periodic in y" : "");
}

}  // namespace halolab::check
