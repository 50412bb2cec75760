#include "halolab/io/data/cell_reader.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

namespace halolab::io {
namespace {

// The dataset's `numbers`, one for each dimension, with those of the grid's directions replaced.
hdf5::Shape with_x_and_y(hdf5::Shape numbers, const labels::Orientation& orientation, int x,
                         int y) {
  if (orientation.x.dimension >= 0) numbers[orientation.x.dimension] = x;
  if (orientation.y.dimension >= 0) numbers[orientation.y.dimension] = y;
  return numbers;
}

// A box is read in strips of the file's rows, so that turning it takes no second field.
class StripReader {
 public:
  StripReader(const hdf5::Dataset& dataset, const labels::Encoding& encoding,
              const labels::Orientation& orientation)
      : dataset_(dataset), encoding_(encoding), orientation_(orientation) {}

  void read(const Box& box, Cells cells) {
    if (box.empty()) return;
    const bool transposed = orientation_.transposed();
    const labels::AxisMapping& slow = transposed ? orientation_.x : orientation_.y;
    const Range rows = slow.indices(transposed ? box.x : box.y);
    const int height = strip_height(slow, (transposed ? box.y : box.x).size());
    for (int row = rows.begin - rows.begin % height; row < rows.end; row += height) {
      const Range strip = slow.indices(rows.within({row, row + height}));
      read_strip(transposed ? Box{strip, box.y} : Box{box.x, strip}, cells);
    }
  }

 private:
  // Whole chunks, so that none is decompressed twice.
  int strip_height(const labels::AxisMapping& slow, int width) const {
    constexpr int cells_in_cache = 1 << 17;
    const hdf5::Shape chunk = hdf5::chunk_of(dataset_);
    const bool chunked = !chunk.empty() && slow.dimension >= 0;
    const int step =
        chunked ? static_cast<int>(std::min<hsize_t>(chunk[slow.dimension], slow.length)) : 1;
    return std::max(cells_in_cache / width / step, 1) * step;
  }

  void read_strip(const Box& strip, Cells cells) {
    const Range xs = orientation_.x.indices(strip.x);
    const Range ys = orientation_.y.indices(strip.y);
    const Block block = block_of(orientation_, strip);
    hdf5::read_block(dataset_, block.start, block.count, stored_);
    const std::ptrdiff_t x_stride = orientation_.transposed() ? ys.size() : 1;
    const std::ptrdiff_t y_stride = orientation_.transposed() ? 1 : xs.size();
    for (int j = strip.y.begin; j < strip.y.end; ++j) {
      const double* const row = stored_.data() + (orientation_.y.index(j) - ys.begin) * y_stride;
      for (int i = strip.x.begin; i < strip.x.end; ++i) {
        const double stored = row[(orientation_.x.index(i) - xs.begin) * x_stride];
        cells(i, j) = encoding_.value(stored);
      }
    }
  }

  const hdf5::Dataset& dataset_;
  const labels::Encoding& encoding_;
  const labels::Orientation& orientation_;
  std::vector<double> stored_;
};

}  // namespace

Block block_of(const labels::Orientation& orientation, const Box& box) {
  const Range xs = orientation.x.indices(box.x);
  const Range ys = orientation.y.indices(box.y);
  const hdf5::Shape selected(orientation.selected.begin(), orientation.selected.end());
  return {with_x_and_y(selected, orientation, xs.begin, ys.begin),
          with_x_and_y(hdf5::Shape(selected.size(), 1), orientation, xs.size(), ys.size())};
}

void read_cells(const hdf5::Dataset& dataset, const labels::Encoding& encoding,
                const labels::Orientation& orientation, const Box& box, Cells cells) {
  StripReader(dataset, encoding, orientation).read(box, cells);
}

}  // namespace halolab::io
