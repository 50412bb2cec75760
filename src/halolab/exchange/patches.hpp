#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>

#include "halolab/field/field.hpp"

namespace halolab {

// Rows of cells in memory: a part of a field, or of a buffer.
struct Rows {
  double* first = nullptr;
  std::ptrdiff_t pitch = 0;
};

// Copies of rectangles, done together because a GPU's launch costs more than an edge's cells.
class Patches {
 public:
  struct Patch {
    Rows from;
    Rows to;
    int width = 0;
    int height = 0;
  };
  using List = Kokkos::Array<Patch, 8>;  // a side has at most one

  void clear() { size_ = 0; }
  void add(const Rows& from, const Rows& to, const Box& shape) {
    list_[size_++] = {from, to, shape.x.size(), shape.y.size()};
  }
  // On a GPU it returns at once.
  void copy() const;

 private:
  List list_;
  int size_ = 0;
};

}  // namespace halolab
