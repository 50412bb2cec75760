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

// A strip has whole chunks, so that none is decompressed twice.
int strip_height(const hdf5::Dataset& dataset, const labels::AxisMapping& slow, int width) {
  constexpr int cells_in_cache = 1 << 17;
  const hdf5::Shape chunk = hdf5::chunk_of(dataset);
  const bool chunked = !chunk.empty() && slow.dimension >= 0;
  const int step =
      chunked ? static_cast<int>(std::min<hsize_t>(chunk[slow.dimension], slow.length)) : 1;
  return std::max(cells_in_cache / width / step, 1) * step;
}

void unpack_strip(const std::vector<double>& stored, const labels::Encoding& encoding,
                  const labels::Orientation& orientation, const Box& strip, Cells cells) {
  const Range xs = orientation.x.indices(strip.x);
  const Range ys = orientation.y.indices(strip.y);
  const std::ptrdiff_t x_stride = orientation.transposed() ? ys.size() : 1;
  const std::ptrdiff_t y_stride = orientation.transposed() ? 1 : xs.size();
  for (int j = strip.y.begin; j < strip.y.end; ++j) {
    const double* const row = stored.data() + (orientation.y.index(j) - ys.begin) * y_stride;
    for (int i = strip.x.begin; i < strip.x.end; ++i)
      cells(i, j) = encoding.value(row[(orientation.x.index(i) - xs.begin) * x_stride]);
  }
}

}  // namespace

Block block_of(const labels::Orientation& orientation, const Box& box) {
  const Range xs = orientation.x.indices(box.x);
  const Range ys = orientation.y.indices(box.y);
  const hdf5::Shape selected(orientation.selected.begin(), orientation.selected.end());
  return {with_x_and_y(selected, orientation, xs.begin, ys.begin),
          with_x_and_y(hdf5::Shape(selected.size(), 1), orientation, xs.size(), ys.size())};
}

// The box is read in strips of the file's rows, so that turning it takes no second field.
void read_cells(const hdf5::Dataset& dataset, const labels::Encoding& encoding,
                const labels::Orientation& orientation, const Box& box, Cells cells) {
  if (box.empty()) return;
  const bool transposed = orientation.transposed();
  const labels::AxisMapping& slow = transposed ? orientation.x : orientation.y;
  const Range rows = slow.indices(transposed ? box.x : box.y);
  const int height = strip_height(dataset, slow, (transposed ? box.y : box.x).size());
  std::vector<double> stored;
  for (int row = rows.begin - rows.begin % height; row < rows.end; row += height) {
    const Range across = slow.indices(rows.within({row, row + height}));
    const Box strip = transposed ? Box{across, box.y} : Box{box.x, across};
    const Block block = block_of(orientation, strip);
    hdf5::read_block(dataset, block.start, block.count, stored);
    unpack_strip(stored, encoding, orientation, strip, cells);
  }
}

}  // namespace halolab::io
