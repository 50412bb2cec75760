// Split tiling. Each loop lags behind the one before it, so a wavefront can take all of them over
// the core of a thread's band, while the rows are in cache. The cores shrink away from ghost cells
// and from other threads. What is left around them follows, loop by loop, between the exchanges.
#include "halolab/solver/kernels/chain.hpp"

#include <algorithm>

#include "halolab/field/bands.hpp"
#include "halolab/solver/operator/stencil.hpp"

namespace halolab {
namespace {

// A dozen rows of a strip stay in cache. Narrower strips lose more in short loops than they gain.
constexpr int widest_chain_strip = 4096;
// Enough to outweigh a call, and the start of each stream from memory.
constexpr int cells_a_piece = 8192;
// Strips lean by whole cache lines of either colour.
constexpr int columns_a_lag = 16;

// A loop waits for the results that it reads, and for the last loop's reads of what it overwrites.
std::vector<int> lags_of(const Chain& chain) {
  std::vector<int> lags{chain.front().reach};
  for (std::size_t n = 1; n < chain.size(); ++n) {
    lags.push_back(lags.back() + std::max(chain[n - 1].reach, chain[n].reach));
  }
  return lags;
}

class SplitTiling {
 public:
  SplitTiling(const TimedLevel& level, const Chain& chain)
      : chain_(chain), lags_(lags_of(chain)), walls_(walls_around(level.tiles())) {}

  bool leaves_nothing(const Box& tile) const {
    return bands_of(tile) <= 1 && core(tile, lags_.back() + 1) == tile;
  }

  void run_cores(const Box& band) const {
    const int strips = (band.x.size() - 1) / widest_chain_strip + 1;
    for (int strip = 0; strip < strips; ++strip) {
      const Range columns = share(band.x, strips, strip);
      run_strip(band, {strip > 0 ? columns.begin : unbounded.begin,
                       strip + 1 < strips ? columns.end : unbounded.end});
    }
  }

  void run_rest(std::size_t loop, const Box& band) const {
    for (const Box& part : frame(band, core(band, lags_[loop]))) {
      if (!part.empty()) chain_[loop].run(part);
    }
  }

 private:
  static Box walls_around(const Decomposition& tiles) {
    const auto along = [](const Partition& cut) {
      return cut.periodic() ? unbounded : Range{0, cut.cells()};
    };
    return {along(tiles.x), along(tiles.y)};
  }

  Box core(const Box& band, int lag) const {
    const auto along = [lag](const Range& cells, const Range& walls) {
      return Range{cells.begin + (cells.begin == walls.begin ? 0 : lag),
                   cells.end - (cells.end == walls.end ? 0 : lag)};
    };
    return {along(band.x, walls_.x), along(band.y, walls_.y)};
  }

  void run_strip(const Box& band, const Range& columns) const {
    const int rows = std::max(cells_a_piece / columns.within(band.x).size(), 1);
    for (int front = band.y.begin; front < band.y.end + lags_.back(); front += rows) {
      for (std::size_t loop = 0; loop < chain_.size(); ++loop) {
        const int lag = lags_[loop];
        const int lean = columns_a_lag * lag;
        const Box piece = core(band, lag).within(
            {{columns.begin - lean, columns.end - lean}, {front - lag, front + rows - lag}});
        if (!piece.empty()) chain_[loop].run(piece);
      }
    }
  }

  const Chain& chain_;
  std::vector<int> lags_;
  Box walls_;
};

}  // namespace

void run_chain(TimedLevel& level, Work work, const Chain& chain) {
  const Box& tile = level.tile();
  if (tile.empty() || chain.empty()) return;
  const auto over_bands = [&](const auto& run) {
    level.compute(work, [&] { for_each_band("halolab::chain", tile, run); });
  };
  const SplitTiling tiling(level, chain);
  if constexpr (on_host) {
    over_bands([&](const Box& band) { tiling.run_cores(band); });
    if (tiling.leaves_nothing(tile)) return;
  }
  for (std::size_t loop = 0; loop < chain.size(); ++loop) {
    if (chain[loop].exchange) chain[loop].exchange();
    if constexpr (on_host) {
      over_bands([&](const Box& band) { tiling.run_rest(loop, band); });
    } else {
      level.compute(work, [&] { chain[loop].run(tile); });
    }
  }
}

}  // namespace halolab
