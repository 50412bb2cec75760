#include "halolab/solver/methods/direct/pieces.hpp"

#include <algorithm>

namespace halolab::direct {
namespace {

constexpr int cache_line = 8;  // in cells

// Cells are turned in squares of this side, which fit in registers.
constexpr int square = 4;

void copy_turned_square(const double* __restrict from, std::ptrdiff_t from_pitch,
                        double* __restrict to, std::ptrdiff_t to_pitch) {
  for (int i = 0; i < square; ++i) {
    for (int j = 0; j < square; ++j) to[i * to_pitch + j] = from[j * from_pitch + i];
  }
}

// Gives to(j, i) the value of from(i, j).
void copy_turned(Cells from, Cells to, const Box& box) {
  const auto in_squares = [](const Range& range) {
    return Range{range.begin, range.end - range.size() % square};
  };
  const Box inner{in_squares(box.x), in_squares(box.y)};
  for (int j = inner.y.begin; j < inner.y.end; j += square) {
    for (int i = inner.x.begin; i < inner.x.end; i += square)
      copy_turned_square(&from(i, j), from.pitch, &to(j, i), to.pitch);
  }
  for (const Box& rest : frame(box, inner)) {
    for (int j = rest.y.begin; j < rest.y.end; ++j) {
      for (int i = rest.x.begin; i < rest.x.end; ++i) to(j, i) = from(i, j);
    }
  }
}

// Columns are turned in bands of rows, so that each cache line is used up while it is near.
template <class Visit>
void for_each_band_of(const Box& box, const Visit& visit) {
  constexpr int rows = 32;
  for (int j = box.y.begin; j < box.y.end; j += rows) visit(box.within({box.x, {j, j + rows}}));
}

}  // namespace

void copy_to_lines(const Pieces& pieces, Along along, Cells lines) {
  for (const Transpose::Piece& piece : pieces) {
    if (along == Along::x) {
      copy_on_host(piece.cells, lines, piece.box);
    } else {
      for_each_band_of(piece.box, [&](const Box& band) { copy_turned(piece.cells, lines, band); });
    }
  }
}

void copy_to_pieces(Cells lines, Along along, const Pieces& pieces) {
  for (const Transpose::Piece& piece : pieces) {
    if (along == Along::x) {
      copy_on_host(lines, piece.cells, piece.box);
    } else {
      for_each_band_of(piece.box, [&](const Box& band) {
        copy_turned(lines, piece.cells, {band.y, band.x});
      });
    }
  }
}

void Prefetcher::fetch(int cells) {
  while (cells > 0 && piece_ != end_) {
    const Box& box = piece_->box;
    const double* const first =
        &piece_->cells(box.x.begin + columns_done_, box.y.begin + rows_done_);
    const int count = std::min(cells, box.x.size() - columns_done_);
    for (int n = 0; n < count; n += cache_line) __builtin_prefetch(first + n);
    cells -= count;
    columns_done_ += count;
    if (columns_done_ < box.x.size()) continue;
    columns_done_ = 0;
    if (++rows_done_ < box.y.size()) continue;
    rows_done_ = 0;
    ++piece_;
  }
}

}  // namespace halolab::direct
