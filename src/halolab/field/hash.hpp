#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace halolab {

// A total for reduce_cells, which is the same in any order.
struct Hash {
  std::uint64_t value = 0;

  KOKKOS_FORCEINLINE_FUNCTION static Hash of_row(int) { return {}; }
  KOKKOS_FORCEINLINE_FUNCTION void join(const Hash& other) { value += other.value; }
};

// The finaliser of SplitMix64: every bit of the input reaches every bit of the output. 0 stays 0.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t scrambled(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t hash_of_cell(int i, int j) {
  return scrambled((static_cast<std::uint64_t>(j) << 32) + i + 1);
}

}  // namespace halolab
