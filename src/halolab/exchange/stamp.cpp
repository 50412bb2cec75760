#include "halolab/exchange/stamp.hpp"

#include <fmt/core.h>

namespace halolab {
namespace {

std::string arrays_text(const Signature& given) {
  if (given.arrays == 0) return "arrays that it could not exchange";
  return fmt::format("{} array{} with {} bytes a cell", given.arrays, given.arrays == 1 ? "" : "s",
                     given.cell_bytes);
}

}  // namespace

Signature Signature::of(std::span<const ArrayShape> shapes, const Halo& of_exchange) {
  Signature signature{.arrays = static_cast<std::uint32_t>(shapes.size())};
  const auto mix_in = [&hash = signature.hash](std::int64_t number) {
    hash = (hash + number + 1) * 0x9e3779b97f4a7c15U;  // 2^64 over the golden ratio
    hash ^= hash >> 32U;
  };
  mix_in(of_exchange.x);
  mix_in(of_exchange.y);
  for (const auto& [cell_bytes, halo] : shapes) {
    signature.cell_bytes += static_cast<std::uint32_t>(cell_bytes);
    for (const std::int64_t number : {cell_bytes, std::int64_t{halo.x}, std::int64_t{halo.y}})
      mix_in(number);
  }
  return signature;
}

std::string mismatch_text(int rank, const Signature& own, int peer, const Signature& theirs) {
  const bool same_totals = own.cell_bytes == theirs.cell_bytes && own.arrays == theirs.arrays;
  return fmt::format(
      "rank {} gave an exchange {}, and its neighbour, rank {}, gave {}; all ranks must give the "
      "same types and halos in the same order",
      rank, arrays_text(own), peer,
      same_totals ? "as many, but with other sizes or halos, or in another order"
                  : arrays_text(theirs));
}

}  // namespace halolab
