#include "plan/hanging_size.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "halolab/exchange/simulator.hpp"
#include "halolab/mesh/grid.hpp"

namespace halolab::app {
namespace {

// The tiles of one direction, on grids of other sizes.
class StretchedAxis {
 public:
  StretchedAxis(const Partition& cut, int halo)
      : cut_(cut), narrowest_(std::clamp(halo, 1, cut.narrowest())) {}

  Partition smallest() const { return Partition::even(fewest_cells(), tiles(), cut_.periodic()); }
  Partition largest() const { return with_cells(most_cells()); }

  Partition with_cells(int cells) const {
    if (cut_.is_even()) return Partition::even(cells, tiles(), cut_.periodic());
    std::vector<int> widths = cut_.widths();
    for (int& width : widths)
      width = std::max(static_cast<int>(std::int64_t{width} * cells / cut_.cells()), narrowest_);
    return Partition::of_widths(widths, cut_.periodic());
  }

  // The fewest cells at which `hangs` holds. It cannot while every edge fits in `bytes`. It
  // mostly does as soon as one does not, so the search starts there, in steps that double.
  std::optional<int> first_that(const std::function<bool(const Partition&)>& hangs,
                                std::int64_t bytes, std::int64_t bytes_a_cell) const {
    if (bytes_a_cell == 0) return std::nullopt;
    const int most = most_cells();
    const std::int64_t edge = std::max<std::int64_t>(bytes, 0) / bytes_a_cell;
    const double cells_an_edge = cut_.is_even() ? tiles() : 1.0 * cut_.cells() / cut_.widest();
    const double harmless = static_cast<double>(edge) * cells_an_edge;
    if (harmless >= most) return std::nullopt;
    int low = std::max(static_cast<int>(harmless), fewest_cells() - 1);
    if (hangs(with_cells(++low))) return low;
    int high = most;
    if (!hangs(with_cells(high))) return std::nullopt;
    for (int step = 1; high - low > 1; step = std::min(2 * step, most)) {
      const int cells = low + std::min(step, (high - low) / 2);
      (hangs(with_cells(cells)) ? high : low) = cells;
    }
    return high;
  }

 private:
  int tiles() const { return cut_.tiles(); }
  int fewest_cells() const { return narrowest_ * tiles(); }
  int most_cells() const { return max_cells_per_axis - (cut_.is_even() ? 0 : fewest_cells()); }

  const Partition& cut_;
  int narrowest_;
};

}  // namespace

HangingSize hanging_size(const Pattern& pattern, const ModeSpec& mode, std::int64_t eager_limit) {
  const auto hangs_on = [&](const Partition& x, const Partition& y) {
    const Decomposition tiles{x, y, pattern.decomposition.rank_map};
    const Simulator simulator(
        {tiles, pattern.halo, pattern.ghosts, pattern.corners, pattern.payload}, mode);
    return simulator.play(eager_limit).deadlocks();
  };
  const StretchedAxis x(pattern.decomposition.x, pattern.halo.x);
  const StretchedAxis y(pattern.decomposition.y, pattern.halo.y);
  if (hangs_on(x.smallest(), y.smallest())) return {.always = true};

  const Payload& payload = pattern.payload;
  const std::int64_t ghost_columns = pattern.corners == Corners::phases ? 2 * payload.corner : 0;
  const auto sizes_beside = [&](const Partition& other_x, const Partition& other_y) {
    return HangingSize{
        .nx = x.first_that([&](const Partition& cut) { return hangs_on(cut, other_y); },
                           eager_limit - ghost_columns, payload.bottom_and_top.per_cell),
        .ny = y.first_that([&](const Partition& cut) { return hangs_on(other_x, cut); },
                           eager_limit, payload.left_and_right.per_cell)};
  };
  if (const HangingSize alone = sizes_beside(x.smallest(), y.smallest()); alone.nx || alone.ny)
    return alone;
  HangingSize size = sizes_beside(x.largest(), y.largest());
  size.needs_both = size.nx && size.ny;
  return size;
}

}  // namespace halolab::app
