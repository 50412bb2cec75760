// Which tiles a stencil code gets. A tiling fits a job if there are ranks for all its tiles with an
// active cell, and tiles for all the ranks.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "workloads/stencil/stencil.hpp"

namespace halolab::app {
namespace {

// One direction of the grid, and what a request and the stencil allow along it.
struct Direction {
  char name;
  const Axis& axis;
  bool periodic;
  std::vector<int> widths;
  int asked_tiles;  // or 0
  int halo;         // the least that a tile must hold

  int most_tiles() const { return halo == 0 ? 1 : std::max(axis.cells / halo, 1); }
  // The counts of tiles that the request leaves open.
  Range counts() const {
    const int count = widths.empty() ? asked_tiles : static_cast<int>(widths.size());
    return count > 0 ? Range{count, count + 1} : Range{1, most_tiles() + 1};
  }
  Partition cut(int tiles) const { return cut_into_tiles(axis, widths, tiles, periodic); }
  double messages(int tiles) const {
    return tiles > 1 ? sides_with_neighbours(tiles, periodic) : 0;
  }
  double width(int tiles) const { return std::ceil(1.0 * axis.cells / tiles); }

  // Empty if the fewest tiles that the request allows can hold their halos.
  std::optional<std::string> fault() const {
    const int tiles = counts().begin;
    if (tiles > 1 && halo == 0)
      return fmt::format("a halo of 0 along {} allows only one tile that way", name);
    const int narrowest =
        widths.empty() ? axis.cells / tiles : *std::min_element(widths.begin(), widths.end());
    if (narrowest >= halo || (tiles == 1 && !periodic)) return std::nullopt;
    return fmt::format(
        "a tile of {} cell(s) along {} is narrower than the {} that its halo needs; use wider "
        "tiles",
        narrowest, name, halo);
  }
};

// What tilings are ordered by, from the first member on.
struct TilingCost {
  double cells = 0.0;  // that the busiest tile computes, sends and receives
  std::int64_t tiles = 0;
  int px = 0;
  int py = 0;

  bool operator<(const TilingCost& other) const {
    return std::tie(cells, tiles, px, py) < std::tie(other.cells, other.tiles, other.px, other.py);
  }
};

class TileSearch {
 public:
  TileSearch(const StencilCode& code, const TileRequest& asked, int ranks)
      : active_(code.active()),
        ranks_(ranks),
        x_{'x',           code.config().grid.x, periodic_x(code.config().boundaries),
           asked.x_cells, asked.tiles.px,       least_halo(code).x},
        y_{'y',           code.config().grid.y, periodic_y(code.config().boundaries),
           asked.y_cells, asked.tiles.py,       least_halo(code).y} {}

  std::optional<std::string> fault() const { return x_.fault() ? x_.fault() : y_.fault(); }
  TileCounts finest_cut() const { return {x_.most_tiles(), y_.most_tiles()}; }

  // With land, their traffic is left uncounted.
  std::vector<Tiling> best_tilings() const {
    if (fault()) return {};
    if (!active_.are_all()) return best_with_land();
    auto found = tilings(x_.axis.cells, y_.axis.cells, ranks_, x_.periodic, y_.periodic);
    std::erase_if(found, [&](const Tiling& tiling) {
      return !x_.counts().contains(tiling.px) || !y_.counts().contains(tiling.py);
    });
    return found;
  }

  // Ranks that are left over take the first tiles that need none.
  Decomposition decompose(int px, int py) const {
    Decomposition tiles{x_.cut(px), y_.cut(py)};
    const std::vector<std::int64_t> counts = active_.count_by_tile(tiles.x, tiles.y);
    auto spare = ranks_ - (std::ssize(counts) - std::count(counts.begin(), counts.end(), 0));
    std::vector<int> rank_at;
    int next_rank = 0;
    for (const std::int64_t count : counts)
      rank_at.push_back(count > 0 || spare-- > 0 ? next_rank++ : no_rank);
    tiles.rank_map = RankMap(std::move(rank_at));
    return tiles;
  }

  // Why the request finds no tiling: how many ranks its tiles need, or else how small one may be.
  std::string reason_for_none() const {
    const std::int64_t tiles = std::int64_t{x_.counts().begin} * y_.counts().begin;
    if (!has_choice() && tiles <= most_tiles()) {
      const std::int64_t least = active_tiles(x_.counts().begin, y_.counts().begin);
      if (least < tiles) return fmt::format(", since they need {} to {}", least, tiles);
    }
    if (x_.halo == 0 || y_.halo == 0)
      return fmt::format(", since a halo of 0 allows one tile along {}", x_.halo == 0 ? 'x' : 'y');
    if (x_.halo == 1 && y_.halo == 1) return "";
    return fmt::format(", with at least {}x{} in a tile for its halo", x_.halo, y_.halo);
  }

 private:
  // One width is narrowed to suit the tiles, but not a pair.
  static Halo least_halo(const StencilCode& code) {
    const auto& pair = code.config().decomposition.unequal_halo;
    return pair ? pair->widths : code.table().radius;
  }
  // Every rank has a table of all tiles, which this keeps in proportion to the job.
  std::int64_t most_tiles() const { return 65'536 + std::int64_t{16} * ranks_; }
  bool has_choice() const { return x_.counts().size() > 1 || y_.counts().size() > 1; }

  std::int64_t active_tiles(int px, int py) const {
    const std::vector<std::int64_t> counts = active_.count_by_tile(x_.cut(px), y_.cut(py));
    return std::ssize(counts) - std::count(counts.begin(), counts.end(), 0);
  }

  TilingCost cost(int px, int py, double computed) const {
    const double sent =
        x_.messages(px) * x_.halo * y_.width(py) + y_.messages(py) * y_.halo * x_.width(px);
    return {computed + 2 * sent, std::int64_t{px} * py, px, py};
  }
  TilingCost cost_if_full(int px, int py) const {
    return cost(px, py, x_.width(px) * y_.width(py));
  }
  TilingCost real_cost(int px, int py) const {
    return cost(px, py, static_cast<double>(active_.most_in_a_tile(x_.cut(px), y_.cut(py))));
  }

  // Enough rows for all ranks, and not so many that even full tiles would need more.
  Range rows_worth_trying(int px) const {
    constexpr double for_unequal_tiles = 1.3;
    const double active_share =
        static_cast<double>(active_.count()) / x_.axis.cells / y_.axis.cells;
    const auto limit = static_cast<double>(most_tiles());
    const double most =
        has_choice() ? std::min(for_unequal_tiles * ranks_ / active_share, limit) : limit;
    return Range{(ranks_ - 1) / px + 1, static_cast<int>(most / px) + 1}.within(y_.counts());
  }

  // Many more rows need more ranks, but a few more may happen to follow the coast and need fewer.
  std::optional<int> most_rows_that_fit(int px) const {
    constexpr int few = 8;
    const auto fits = [&](int py) { return active_tiles(px, py) <= ranks_; };
    Range rows = rows_worth_trying(px);
    while (rows.size() > few) {
      const int middle = rows.begin + rows.size() / 2;
      (fits(middle) ? rows.begin : rows.end) = middle;
    }
    for (int py = rows.end - 1; py >= rows.begin; --py) {
      if (fits(py)) return py;
    }
    return std::nullopt;
  }

  // Counting the active tiles takes a pass over the coast, so it tries only those counts of columns
  // that could cost least, and those that fit without dropping a tile.
  std::vector<Tiling> best_with_land() const {
    constexpr std::size_t most_tried = 32;
    constexpr std::size_t most_listed = 5;
    std::vector<TilingCost> at_best;
    for (int px = x_.counts().begin; px < x_.counts().end && px <= most_tiles(); ++px) {
      const Range rows = rows_worth_trying(px);
      if (!rows.empty()) at_best.push_back(cost_if_full(px, rows.end - 1));
    }
    std::sort(at_best.begin(), at_best.end());
    std::vector<TilingCost> found;
    for (std::size_t n = 0; n < at_best.size(); ++n) {
      const int px = at_best[n].px;
      if (n >= most_tried && (ranks_ % px != 0 || found.size() >= most_listed)) continue;
      if (const auto py = most_rows_that_fit(px)) found.push_back(real_cost(px, *py));
    }
    std::sort(found.begin(), found.end());
    found.resize(std::min(found.size(), most_listed));
    std::vector<Tiling> best;
    for (const TilingCost& each : found) best.push_back({each.px, each.py});
    return best;
  }

  const ActiveCells& active_;
  int ranks_;
  Direction x_;
  Direction y_;
};

std::int64_t cells_sent(const Decomposition& tiles) {
  std::int64_t cells = 0;
  for (int rank = 0; rank < tiles.ranks(); ++rank) {
    for (const Side side : edges) {
      if (tiles.neighbour(rank, side).value_or(rank) != rank)
        cells += rim(tiles.tile(rank), side, 1).cells();
    }
  }
  return cells;
}

}  // namespace

Load StencilCode::load(const Decomposition& tiles) const {
  const auto most = static_cast<double>(active_->most_in_a_tile(tiles.x, tiles.y));
  return {.imbalance = most * tiles.ranks() / static_cast<double>(active_->count()),
          .active_share = most / tiles.x.widest() / tiles.y.widest()};
}

std::vector<Tiling> StencilCode::tilings(int ranks) const {
  const TileSearch search(*this, {}, ranks);
  std::vector<Tiling> best = search.best_tilings();
  if (active_->are_all()) return best;
  for (Tiling& each : best) each.traffic = cells_sent(search.decompose(each.px, each.py));
  return best;
}

Decomposition StencilCode::decompose(const TileRequest& asked, int ranks,
                                     const Nodes& nodes) const {
  const TileSearch search(*this, asked, ranks);
  if (const auto fault = search.fault()) throw Error(Fault::input, asked.origin + ": " + *fault);
  const std::vector<Tiling> found = search.best_tilings();
  if (found.empty()) {
    refuse_tiles(config().grid, asked, ranks, tilings(ranks), search.finest_cut(),
                 search.reason_for_none());
  }
  Decomposition tiles = search.decompose(found.front().px, found.front().py);
  if (asked.placement == TilePlacement::nodes) tiles.rank_map = rank_map_by_nodes(tiles, nodes);
  return tiles;
}

}  // namespace halolab::app
