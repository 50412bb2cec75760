#include "halolab/mesh/decomposition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/mesh/grid.hpp"

namespace halolab {

Partition Partition::even(int cells, int tiles, bool periodic) {
  if (tiles < 1 || tiles > cells) {
    throw Error(Fault::input, fmt::format("{} cells cannot be cut into {} tiles", cells, tiles));
  }
  std::vector<int> widths(tiles);
  for (int n = 0; n < tiles; ++n) widths[n] = share({0, cells}, tiles, n).size();
  return of_widths(widths, periodic);
}

Partition Partition::of_widths(const std::vector<int>& widths, bool periodic) {
  if (widths.empty()) throw Error(Fault::input, "a direction needs at least one tile");
  Partition result;
  for (const int width : widths) {
    if (width < 1) throw Error(Fault::input, "a tile must be at least one cell wide");
    if (std::int64_t{result.cells()} + width > max_cells_per_axis) {
      throw Error(Fault::input,
                  fmt::format("a direction can have at most {} cells", max_cells_per_axis));
    }
    result.owners_.push_back(result.tiles());
    result.cuts_.push_back(result.cells() + width);
  }
  result.places_ = result.tiles();
  result.periodic_ = periodic;
  return result;
}

std::vector<int> Partition::widths() const {
  std::vector<int> widths(tiles());
  for (int n = 0; n < tiles(); ++n) widths[n] = range(n).size();
  return widths;
}

int Partition::narrowest() const {
  int width = cells();
  for (int n = 0; n < tiles(); ++n) width = std::min(width, range(n).size());
  return width;
}

int Partition::widest() const {
  int width = 0;
  for (int n = 0; n < tiles(); ++n) width = std::max(width, range(n).size());
  return width;
}

int Partition::tile_of_cell(int index) const {
  return static_cast<int>(std::upper_bound(cuts_.begin(), cuts_.end(), index) - cuts_.begin()) - 1;
}

int Partition::tile_covering_place(int place) const {
  if (tiles() == places_) return place;
  const auto after = std::upper_bound(owners_.begin(), owners_.end(), place);
  return static_cast<int>(after - owners_.begin()) - 1;
}

std::optional<int> Partition::tile_at_place(int place) const {
  const int tile = tile_covering_place(place);
  if (owners_[tile] == place) return tile;
  return std::nullopt;
}

Partition Partition::halved() const {
  Partition result = *this;
  for (int& cut : result.cuts_) cut = (cut + 1) / 2;
  return result;
}

Partition Partition::with_cuts_at(int step, int first) const {
  Partition result = *this;
  for (int n = 1; n < tiles(); ++n) {
    const int above = cuts_[n] + step / 2;
    result.cuts_[n] = std::clamp(above - wrapped(above - first, step), 0, cells());
  }
  return result;
}

Partition Partition::merged(int width) const {
  Partition result = *this;
  result.cuts_ = {0};
  result.owners_ = {0};
  for (int n = 1; n < tiles(); ++n) {
    if (cuts_[n] - result.cuts_.back() >= width && cells() - cuts_[n] >= width) {
      result.cuts_.push_back(cuts_[n]);
      result.owners_.push_back(owners_[n]);
    }
  }
  result.cuts_.push_back(cells());
  return result;
}

RankMap::RankMap(std::vector<int> rank_at_place) {
  const auto empty = std::count(rank_at_place.begin(), rank_at_place.end(), no_rank);
  if (empty == 0 && std::is_sorted(rank_at_place.begin(), rank_at_place.end())) return;
  std::vector<int> places(rank_at_place.size() - empty);
  for (int place = 0; place < std::ssize(rank_at_place); ++place) {
    if (rank_at_place[place] != no_rank) places[rank_at_place[place]] = place;
  }
  tables_ = std::make_shared<const Tables>(Tables{std::move(rank_at_place), std::move(places)});
}

bool RankMap::operator==(const RankMap& other) const {
  return tables_ == other.tables_ ||
         (tables_ && other.tables_ && tables_->ranks == other.tables_->ranks);
}

int Decomposition::narrowest() const { return std::min(x.narrowest(), y.narrowest()); }

TileIndex Decomposition::place(int rank) const {
  const int place = rank_map.place_of(rank);
  return {place % x.places(), place / x.places()};
}

std::optional<TileIndex> Decomposition::index(int rank) const {
  const TileIndex at = place(rank);
  const auto column = x.tile_at_place(at.column);
  const auto row = y.tile_at_place(at.row);
  if (column && row) return TileIndex{*column, *row};
  return std::nullopt;
}

Box Decomposition::tile(int rank) const {
  const auto at = index(rank);
  return at ? Box{x.range(at->column), y.range(at->row)} : Box{};
}

std::optional<int> Decomposition::neighbour(int rank, Side side) const {
  const auto at = index(rank);
  if (!at) return std::nullopt;
  const auto column = x.next(at->column, offset(side).x);
  const auto row = y.next(at->row, offset(side).y);
  if (column && row && !is_dropped({*column, *row})) return rank_of({*column, *row});
  return std::nullopt;
}

int Decomposition::rank_of(TileIndex index) const {
  return rank_map.rank_at(x.places() * y.place_of_tile(index.row) + x.place_of_tile(index.column));
}

int Decomposition::owner_of_cell(int i, int j) const {
  return rank_of({x.tile_of_cell(i), y.tile_of_cell(j)});
}

Box rim(const Box& tile, Side side, const Halo& halo) {
  const auto along = [](const Range& range, int step, int width) -> Range {
    if (step < 0) return {range.begin, range.begin + width};
    if (step > 0) return {range.end - width, range.end};
    return range;
  };
  return {along(tile.x, offset(side).x, halo.x), along(tile.y, offset(side).y, halo.y)};
}

Box ghosts(const Box& tile, Side side, const Halo& halo) {
  const auto [x, y] = offset(side);
  return rim(tile.grown({x != 0 ? halo.x : 0, y != 0 ? halo.y : 0}), side, halo);
}

}  // namespace halolab
