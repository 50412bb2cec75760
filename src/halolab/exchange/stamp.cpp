#include "halolab/exchange/stamp.hpp"

#include <fmt/core.h>

namespace halolab {
namespace {

std::string arrays_text(const Stamp& stamp) {
  return fmt::format("{} array{} with {} bytes a cell", stamp.arrays, stamp.arrays == 1 ? "" : "s",
                     stamp.cell_bytes);
}

}  // namespace

Stamp Stamp::of(std::span<const AnyArray> given) {
  constexpr std::size_t prime = 65521;  // the largest of 16 bits
  Stamp stamp{.arrays = static_cast<std::uint16_t>(given.size())};
  for (const AnyArray& array : given) {
    stamp.cell_bytes += static_cast<std::uint32_t>(array.cell_bytes);
    stamp.order =
        static_cast<std::uint16_t>((std::size_t{stamp.order} * 257 + array.cell_bytes) % prime);
  }
  return stamp;
}

std::string mismatch_text(int rank, const Stamp& own, int peer, const Stamp& theirs) {
  const bool same_totals = own.cell_bytes == theirs.cell_bytes && own.arrays == theirs.arrays;
  return fmt::format(
      "rank {} gave an exchange {}, and its neighbour, rank {}, gave {}; all ranks must give the "
      "same types in the same order",
      rank, arrays_text(own), peer,
      same_totals ? "as many, but of other sizes or in another order" : arrays_text(theirs));
}

}  // namespace halolab
