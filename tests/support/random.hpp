#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "halolab/mesh/decomposition.hpp"
#include "halolab/mesh/tiling.hpp"

namespace halolab::testing {

// Seeded choices for property tests. All ranks make the same ones, which a shrinking framework
// cannot promise once a property fails on only some of them.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  int between(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
  double real(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  bool coin() { return between(0, 1) == 1; }
  template <class Choices>
  auto one_of(const Choices& choices) {
    return choices[between(0, static_cast<int>(choices.size()) - 1)];
  }

  // Even tiles, or cuts anywhere, which gives one-cell tiles too.
  Partition partition(int cells, int tiles, bool periodic) {
    if (coin()) return Partition::even(cells, tiles, periodic);
    std::vector<int> cuts(cells - 1);
    std::iota(cuts.begin(), cuts.end(), 1);
    std::shuffle(cuts.begin(), cuts.end(), engine_);
    cuts.resize(tiles - 1);
    cuts.push_back(cells);
    std::sort(cuts.begin(), cuts.end());
    std::adjacent_difference(cuts.begin(), cuts.end(), cuts.begin());
    return Partition::of_widths(cuts, periodic);
  }

  // Some tiling must fit, as it does when nx or ny is at least `ranks`.
  Decomposition decomposition(int nx, int ny, int ranks, bool periodic_x, bool periodic_y) {
    const Tiling tiling = one_of(tilings(nx, ny, ranks, periodic_x, periodic_y));
    return {partition(nx, tiling.px, periodic_x), partition(ny, tiling.py, periodic_y),
            rank_map(ranks)};
  }

  // In order, or anyhow.
  RankMap rank_map(int ranks) {
    std::vector<int> rank_at(ranks);
    std::iota(rank_at.begin(), rank_at.end(), 0);
    if (coin()) std::shuffle(rank_at.begin(), rank_at.end(), engine_);
    return RankMap(rank_at);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace halolab::testing
