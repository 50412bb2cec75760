#include "halolab/mesh/slabs.hpp"

namespace halolab {
namespace {

// The first number below `count` that passes a test, which all later ones pass too.
template <class Test>
int first_that(int count, const Test& passes) {
  Range open{0, count - 1};
  while (!open.empty()) {
    const int middle = open.begin + open.size() / 2;
    open = passes(middle) ? Range{open.begin, middle} : Range{middle + 1, open.end};
  }
  return open.begin;
}

}  // namespace

Range LineBlocks::touching(const Range& lines) const {
  const auto block_of = [&](std::int64_t line) {
    return static_cast<int>(((line + 1) * count_ - 1) / lines_);
  };
  return {block_of(lines.begin), block_of(lines.end - 1) + 1};
}

Range LineBlocks::centred_in(const Range& lines) const {
  const auto nearest_border = [&](std::int64_t line) {
    return static_cast<int>((line * count_ + lines_ / 2) / lines_);
  };
  return {nearest_border(lines.begin), nearest_border(lines.end)};
}

std::vector<int> LineBlocks::tile_widths(int tiles) const {
  std::vector<int> widths(tiles);
  for (int n = 0; n < tiles; ++n) widths[n] = lines_of(share({0, count_}, tiles, n)).size();
  return widths;
}

Slabs::Slabs(const Decomposition& tiles, Along along)
    : tiles_(tiles), along_(along), blocks_(component(tiles, across(along)).cells()) {}

Range Slabs::slab_at(int tile_along, int tile_across) const {
  const Range lines = component(tiles_, across(along_)).range(tile_across);
  return share(blocks_.centred_in(lines), component(tiles_, along_).tiles(), tile_along);
}

int Slabs::rank_at(int tile_along, int tile_across) const {
  return tiles_.rank_of(along_ == Along::x ? TileIndex{tile_along, tile_across}
                                           : TileIndex{tile_across, tile_along});
}

Range Slabs::slab_of(int rank) const {
  const auto [column, row] = tiles_.place(rank);
  return along_ == Along::x ? slab_at(column, row) : slab_at(row, column);
}

int Slabs::rank_of(int block) const {
  const int end_to_end = component(tiles_, along_).tiles();
  const int tile_across = first_that(component(tiles_, across(along_)).tiles(),
                                     [&](int n) { return slab_at(end_to_end - 1, n).end > block; });
  const int tile_along =
      first_that(end_to_end, [&](int n) { return slab_at(n, tile_across).end > block; });
  return rank_at(tile_along, tile_across);
}

std::vector<Slabs::Piece> Slabs::pieces_of_tile(int rank) const {
  const Box tile = tiles_.tile(rank);
  const Range touched = blocks_.touching(component(tile, across(along_)));
  std::vector<Piece> pieces;
  for (int block = touched.begin; block < touched.end; ++block)
    pieces.push_back({block, cells_of({block, block + 1}).within(tile), rank, rank_of(block)});
  return pieces;
}

std::vector<Slabs::Piece> Slabs::pieces_of_slab(int rank) const {
  const Partition& side_by_side = component(tiles_, across(along_));
  const Range slab = slab_of(rank);
  std::vector<Piece> pieces;
  for (int block = slab.begin; block < slab.end; ++block) {
    const Range lines = blocks_.lines_of(block);
    const int last = side_by_side.tile_of_cell(lines.end - 1);
    for (int tile_across = side_by_side.tile_of_cell(lines.begin); tile_across <= last;
         ++tile_across) {
      for (int tile_along = 0; tile_along < component(tiles_, along_).tiles(); ++tile_along) {
        const int holder = rank_at(tile_along, tile_across);
        pieces.push_back(
            {block, cells_of({block, block + 1}).within(tiles_.tile(holder)), holder, rank});
      }
    }
  }
  return pieces;
}

}  // namespace halolab
