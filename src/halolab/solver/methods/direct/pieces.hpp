#pragma once

#include <vector>

#include "halolab/exchange/transpose.hpp"

// Getting at a block's cells, which may lie in several pieces.
namespace halolab::direct {

using Pieces = std::vector<Transpose::Piece>;

// Between the pieces and whole lines, in which (n, line) is the n-th cell of a line.
void copy_to_lines(const Pieces& pieces, Along along, Cells lines);
void copy_to_pieces(Cells lines, Along along, const Pieces& pieces);

// Brings pieces into the cache, a few cells at a time, while the thread computes on others. A
// transform cannot do that, and would otherwise wait for every line.
class Prefetcher {
 public:
  // The pieces must outlive it.
  explicit Prefetcher(const Pieces& pieces) : piece_(pieces.begin()), end_(pieces.end()) {}

  void fetch(int cells);

 private:
  Pieces::const_iterator piece_;
  Pieces::const_iterator end_;
  int rows_done_ = 0;
  int columns_done_ = 0;
};

}  // namespace halolab::direct
