#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "halolab/exchange/any_array.hpp"

namespace halolab {

// What a rank was given to exchange. It leads each bundle, so that the neighbour can hold it
// against its own.
struct Stamp {
  std::uint32_t cell_bytes = 0;  // of all the arrays together
  std::uint16_t arrays = 0;
  std::uint16_t order = 0;  // a hash of each array's bytes a cell

  static Stamp of(std::span<const AnyArray> given);
  bool operator==(const Stamp&) const = default;
};
static_assert(sizeof(Stamp) == sizeof(double));

std::string mismatch_text(int rank, const Stamp& own, int peer, const Stamp& theirs);

}  // namespace halolab
