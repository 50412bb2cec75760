#pragma once

#include <cstdint>
#include <vector>

#include "halolab/mesh/along.hpp"
#include "halolab/mesh/decomposition.hpp"

namespace halolab {

// The grid's lines in nearly equal blocks, which follow from their number alone.
class LineBlocks {
 public:
  static constexpr int most_lines = 32;

  explicit LineBlocks(int lines) : lines_(lines), count_((lines - 1) / most_lines + 1) {}

  int count() const { return count_; }
  Range lines_of(const Range& blocks) const {
    return {first_line(blocks.begin), first_line(blocks.end)};
  }
  Range lines_of(int block) const { return lines_of({block, block + 1}); }
  // The blocks that have any of these lines, and those whose middle lies among them.
  Range touching(const Range& lines) const;
  Range centred_in(const Range& lines) const;
  // Of tiles that share out whole blocks. There must be a block for each.
  std::vector<int> tile_widths(int tiles) const;

 private:
  int first_line(int block) const {
    return static_cast<int>(std::int64_t{block} * lines_ / count_);
  }

  int lines_;
  int count_;
};

// Gives each block to one rank, for work that needs whole lines. The tiles that lie end to end
// along the lines share the blocks that are centred in them. So a rank's blocks, its slab, are
// neighbours, and a tile of whole blocks is its own slab.
class Slabs {
 public:
  // The part of a block that lies in one rank's tile.
  struct Piece {
    int block;
    Box cells;
    int tile_rank;
    int slab_rank;
  };

  // It refers to the tiles, none of which may be dropped or merged.
  Slabs(const Decomposition& tiles, Along along);

  Along along() const { return along_; }
  int line_length() const { return component(tiles_, along_).cells(); }
  const LineBlocks& blocks() const { return blocks_; }
  Box cells_of(const Range& blocks) const {
    return box_along(along_, {0, line_length()}, blocks_.lines_of(blocks));
  }
  // It is empty where the ranks outnumber the blocks.
  Range slab_of(int rank) const;
  int rank_of(int block) const;

  // Both are in the order of the blocks.
  std::vector<Piece> pieces_of_tile(int rank) const;
  std::vector<Piece> pieces_of_slab(int rank) const;

 private:
  // Tiles are counted along the lines, and then across them.
  Range slab_at(int tile_along, int tile_across) const;
  int rank_at(int tile_along, int tile_across) const;

  const Decomposition& tiles_;
  Along along_;
  LineBlocks blocks_;
};

}  // namespace halolab
