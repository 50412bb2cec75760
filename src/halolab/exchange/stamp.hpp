#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "halolab/exchange/pattern.hpp"

namespace halolab {

// Tells lists of arrays apart that cannot be exchanged with each other. That of no arrays stands
// for a list that its rank has refused.
struct Signature {
  std::uint32_t arrays = 0;
  std::uint32_t cell_bytes = 0;  // of all the arrays together
  std::uint64_t hash = 0;        // of each array's shape in turn

  static Signature of(std::span<const ArrayShape> shapes, const Halo& of_exchange);
  bool operator==(const Signature&) const = default;
};

// What a rank was given, when that is not what its neighbours expect. It lies behind the cells of
// a message, where shorter messages leave it alone, so its number tells whether it is news.
struct Stamp {
  std::uint64_t exchange = 0;  // counting from 1
  Signature given{};
};

std::string mismatch_text(int rank, const Signature& own, int peer, const Signature& theirs);

}  // namespace halolab
