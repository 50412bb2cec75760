#include "halolab/io/data/cell_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/io/data/encoding.hpp"
#include "halolab/io/data/orientation.hpp"

namespace halolab::io {
namespace {

// A box is read in strips of the file's rows, so that turning it takes no second field.
class StripReader {
 public:
  StripReader(const hdf5::Dataset& dataset, const hdf5::Shape& wanted,
              std::optional<AxisOrder> axes)
      : dataset_(dataset),
        encoding_(dataset),
        orientation_(orient(dataset, wanted, axes)),
        rank_(hdf5::shape_of(dataset).size()),
        is_field_(wanted.size() == 2) {}

  void read(const Box& box, Cells cells) {
    if (box.empty()) return;
    const bool transposed = orientation_.transposed();
    const Course& slow = transposed ? orientation_.x : orientation_.y;
    const Range rows = slow.indices(transposed ? box.x : box.y);
    const int height = strip_height(slow, (transposed ? box.y : box.x).size());
    for (int row = rows.begin - rows.begin % height; row < rows.end; row += height) {
      const Range strip = slow.indices(rows.within({row, row + height}));
      read_strip(transposed ? Box{strip, box.y} : Box{box.x, strip}, cells);
    }
  }

 private:
  // Whole chunks, so that none is decompressed twice.
  int strip_height(const Course& slow, int width) const {
    constexpr int cells_in_cache = 1 << 17;
    const hdf5::Shape chunk = hdf5::chunk_of(dataset_);
    const bool chunked = !chunk.empty() && slow.dimension >= 0;
    const int step =
        chunked ? static_cast<int>(std::min<hsize_t>(chunk[slow.dimension], slow.length)) : 1;
    return std::max(cells_in_cache / width / step, 1) * step;
  }

  // One number for each of the dataset's dimensions; `other` for those of length 1.
  hdf5::Shape by_dimension(int x, int y, hsize_t other) const {
    hdf5::Shape numbers(rank_, other);
    if (orientation_.x.dimension >= 0) numbers[orientation_.x.dimension] = x;
    if (orientation_.y.dimension >= 0) numbers[orientation_.y.dimension] = y;
    return numbers;
  }

  void read_strip(const Box& strip, Cells cells) {
    const Range xs = orientation_.x.indices(strip.x);
    const Range ys = orientation_.y.indices(strip.y);
    hdf5::read_block(dataset_, by_dimension(xs.begin, ys.begin, 0),
                     by_dimension(xs.size(), ys.size(), 1), stored_);
    const std::ptrdiff_t x_stride = orientation_.transposed() ? ys.size() : 1;
    const std::ptrdiff_t y_stride = orientation_.transposed() ? 1 : xs.size();
    for (int j = strip.y.begin; j < strip.y.end; ++j) {
      const double* const row = stored_.data() + (orientation_.y.index(j) - ys.begin) * y_stride;
      for (int i = strip.x.begin; i < strip.x.end; ++i) {
        const double stored = row[(orientation_.x.index(i) - xs.begin) * x_stride];
        if (encoding_.is_missing(stored)) refuse_cell(i, j, stored);
        cells(i, j) = encoding_.value(stored);
      }
    }
  }

  [[noreturn]] void refuse_cell(int i, int j, double stored) const {
    throw Error(
        Fault::input,
        fmt::format(
            "it has no value for {}: its element [{}] is {}",
            is_field_ ? fmt::format("cell i = {}, j = {}", i, j) : fmt::format("face {}", i),
            fmt::join(by_dimension(orientation_.x.index(i), orientation_.y.index(j), 0), ", "),
            encoding_.why_missing(stored)));
  }

  const hdf5::Dataset& dataset_;
  Encoding encoding_;
  Orientation orientation_;
  std::size_t rank_;
  bool is_field_;
  std::vector<double> stored_;
};

}  // namespace

void read_cells(const hdf5::Dataset& dataset, const hdf5::Shape& wanted,
                std::optional<AxisOrder> axes, const Box& box, Cells cells) {
  StripReader(dataset, wanted, axes).read(box, cells);
}

}  // namespace halolab::io
