#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "halolab/mesh/box.hpp"
#include "halolab/mesh/side.hpp"

namespace halolab {

// Of the two sides along a line of tiles, how many have a neighbour, for the tile with the most. A
// lone periodic tile is its own neighbour on both.
constexpr int sides_with_neighbours(int tiles, bool periodic) {
  return periodic ? 2 : std::min(tiles - 1, 2);
}

// How one direction is cut into tiles.
class Partition {
 public:
  // Nearly equal tiles. Throws unless each gets a cell.
  static Partition even(int cells, int tiles, bool periodic);
  static Partition of_widths(const std::vector<int>& widths, bool periodic);

  int cells() const { return cuts_.back(); }
  int tiles() const { return static_cast<int>(owners_.size()); }
  bool periodic() const { return periodic_; }
  int sides_with_neighbours() const { return halolab::sides_with_neighbours(tiles(), periodic_); }
  // Whether its one tile is its own neighbour, and so copies instead of sending.
  bool wraps() const { return tiles() == 1 && periodic_; }
  bool is_even() const { return *this == even(cells(), tiles(), periodic_); }
  std::vector<int> widths() const;
  int narrowest() const;
  int widest() const;
  Range range(int tile) const { return {cuts_[tile], cuts_[tile + 1]}; }
  int tile_of_cell(int index) const;
  std::optional<int> next(int tile, int step) const {
    if (Range{0, tiles()}.contains(tile + step)) return tile + step;
    return periodic_ ? std::optional(wrapped(tile + step, tiles())) : std::nullopt;
  }

  // Ranks stand in columns and rows, called places here. Tile n is at place n until tiles merge.
  int places() const { return places_; }
  int place_of_tile(int tile) const { return owners_[tile]; }
  std::optional<int> tile_at_place(int place) const;
  // The tile that the tile at this place became part of by merging.
  int tile_covering_place(int place) const;

  // Pairs of cells become one, owned by the owner of the first. This can leave tiles empty.
  Partition halved() const;
  // Each cut moves to the nearest `first` + n `step`, or up if two are as near. With a step of 2,
  // no pair of cells is parted. This too can leave tiles empty.
  Partition with_cuts_at(int step, int first = 0) const;
  // Neighbouring tiles join, at the place of the first, until none is narrower than `width`.
  Partition merged(int width) const;

  bool operator==(const Partition&) const = default;

 private:
  std::vector<int> cuts_{0};
  std::vector<int> owners_;
  int places_ = 0;
  bool periodic_ = false;
};

inline constexpr int no_rank = -1;

// Which rank sits at each place, where place = px * row + column. A place with `no_rank` has a
// dropped tile. Copies are cheap.
class RankMap {
 public:
  RankMap() = default;  // rank n at place n
  explicit RankMap(std::vector<int> rank_at_place);

  int rank_at(int place) const { return tables_ ? tables_->ranks[place] : place; }
  int place_of(int rank) const { return tables_ ? tables_->places[rank] : rank; }
  int empty_places() const {
    return tables_ ? static_cast<int>(tables_->ranks.size() - tables_->places.size()) : 0;
  }

  bool operator==(const RankMap& other) const;

 private:
  struct Tables {
    std::vector<int> ranks;
    std::vector<int> places;
  };

  std::shared_ptr<const Tables> tables_;
};

// A tile's column and row.
struct TileIndex {
  int column = 0;
  int row = 0;
};

// Which rank owns which cells.
struct Decomposition {
  Partition x;
  Partition y;
  RankMap rank_map{};

  Box box() const { return {{0, x.cells()}, {0, y.cells()}}; }
  int ranks() const { return x.places() * y.places() - dropped_tiles(); }
  // A dropped tile has nothing to compute. It has no rank, and is nobody's neighbour.
  int dropped_tiles() const { return rank_map.empty_places(); }
  bool is_dropped(TileIndex index) const { return rank_of(index) == no_rank; }
  bool is_even() const { return x.is_even() && y.is_even(); }
  int narrowest() const;

  // The column and row of places in which a rank stands.
  TileIndex place(int rank) const;
  // A rank whose tile was merged into another has no index, an empty tile and no neighbours.
  std::optional<TileIndex> index(int rank) const;
  Box tile(int rank) const;
  std::optional<int> neighbour(int rank, Side side) const;
  int rank_of(TileIndex index) const;
  int owner_of_cell(int i, int j) const;

  bool operator==(const Decomposition&) const = default;
};

// The owned cells that the neighbour on this side needs, and the ghost cells that it fills.
Box rim(const Box& tile, Side side, const Halo& halo);
Box ghosts(const Box& tile, Side side, const Halo& halo);

}  // namespace halolab
