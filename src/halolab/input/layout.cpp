#include "halolab/input/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/mesh/tiling.hpp"

namespace halolab {
namespace {

std::string misfit_message(const Config& config, TileCounts wanted, int ranks,
                           const std::vector<Tiling>& possible) {
  const auto grid = fmt::format("{}x{} cells", config.grid.x.cells, config.grid.y.cells);
  if (possible.empty()) {
    return fmt::format("{}: {} ranks cannot be arranged so that each has some of the {}; use fewer",
                       config.file.empty() ? "grid.cells" : config.file.string(), ranks, grid);
  }
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> fits;
  for (std::size_t n = 0; n < std::min(possible.size(), most_listed); ++n) {
    fits.push_back(fmt::format("{}x{}", possible[n].px, possible[n].py));
  }
  std::string asked = fmt::format("{}x{} tiles", wanted.px, wanted.py);
  if (wanted.px == 0) asked = fmt::format("tiles in {} row(s)", wanted.py);
  if (wanted.py == 0) asked = fmt::format("tiles in {} column(s)", wanted.px);
  return fmt::format("{}: {} do not fit {} rank(s) on {}; these would: {}",
                     config.decomposition.origin, asked, ranks, grid, fmt::join(fits, ", "));
}

Partition cut(const Axis& axis, const std::vector<int>& widths, int tiles, bool periodic) {
  return widths.empty() ? Partition::even(axis.cells, tiles, periodic)
                        : Partition::of_widths(widths, periodic);
}

}  // namespace

Decomposition decompose(const Config& config, int ranks, const Nodes& nodes) {
  const DecompositionConfig& asked = config.decomposition;
  TileCounts wanted = asked.tiles;
  if (!asked.x_cells.empty()) wanted.px = static_cast<int>(asked.x_cells.size());
  if (!asked.y_cells.empty()) wanted.py = static_cast<int>(asked.y_cells.size());

  const bool ring_x = periodic_x(config.boundaries);
  const bool ring_y = periodic_y(config.boundaries);
  const auto possible = tilings(config.grid.x.cells, config.grid.y.cells, ranks, ring_x, ring_y);
  for (const Tiling& tiling : possible) {
    if ((wanted.px == 0 || wanted.px == tiling.px) && (wanted.py == 0 || wanted.py == tiling.py)) {
      Decomposition tiles{cut(config.grid.x, asked.x_cells, tiling.px, ring_x),
                          cut(config.grid.y, asked.y_cells, tiling.py, ring_y)};
      if (asked.placement == TilePlacement::nodes) tiles.rank_map = rank_map_by_nodes(tiles, nodes);
      return tiles;
    }
  }
  throw Error(Fault::input, misfit_message(config, wanted, ranks, possible));
}

int wanted_halo(const Config& config) {
  if (config.decomposition.halo) return *config.decomposition.halo;
  if (!is_safe(config.exchange.options.mode)) return 1;
  return config.method().halo;
}

int chosen_halo(const Config& config, const Decomposition& decomposition) {
  return std::min(wanted_halo(config), decomposition.narrowest());
}

bool scatters(const Config& config) {
  constexpr std::int64_t most_scattered = std::int64_t{1} << 22;
  const Distribute choice = config.decomposition.distribute;
  return choice == Distribute::automatic ? config.grid.cells() <= most_scattered
                                         : choice == Distribute::scatter;
}

}  // namespace halolab
