#pragma once

#include <cstddef>
#include <cstdint>

#include "halolab/exchange/pattern.hpp"

namespace halolab {

// Spans of bytes, one in each of some successive rows of an array.
struct Patch {
  std::ptrdiff_t first_byte = 0;  // within a row
  std::ptrdiff_t row_bytes = 0;
  int first_row = 0;
  int rows = 0;

  std::int64_t bytes() const { return row_bytes * rows; }
};

// Where in one array its part of each message lies. An exchange knows nothing else of an array.
struct Layout {
  PerSide<Patch> sent{};
  PerSide<Patch> received{};
  // The bytes from one row to the next, and from the exchange's first array to this one, if they
  // never change. Only then can an MPI datatype describe the patches.
  std::ptrdiff_t pitch = 0;
  std::ptrdiff_t origin = 0;
  bool holds_doubles = false;  // of which that datatype is then made, and not of bytes
};

// Whether MPI may read an array itself while its messages travel. Only an exchange that has room
// for stamps always has buffers to use instead.
enum class Lending { allowed, refused };

// Of an array that starts with the first ghost cell of this rank's tile.
Layout layout_of_tile(const Pattern& pattern, int rank, const ArrayShape& shape);

}  // namespace halolab
