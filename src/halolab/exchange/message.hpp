#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <limits>

#include "halolab/exchange/links.hpp"

namespace halolab {

// A span of bytes, as the first three arguments of a send or a receive.
struct Message {
  std::byte* data = nullptr;
  int count = 0;
  MPI_Datatype type = MPI_BYTE;
  std::int64_t bytes = 0;
  bool is_derived_from_bytes = false;  // so that only bytes match it, however many

  bool operator==(const Message&) const = default;
};

// What one tile sends and receives in one phase.
struct Messages {
  PerSide<Message> out{};
  PerSide<Message> in{};
};

inline constexpr std::int64_t largest_count = std::numeric_limits<int>::max();

// Both ends of a link count in the same unit. That is doubles where they fit, or where bytes are
// too many for an int; the link's room then takes the rounding.
inline Message contiguous_message(const Link& link, std::byte* data, std::int64_t bytes) {
  if (link.bytes % 8 != 0 && link.room <= largest_count)
    return {data, static_cast<int>(bytes), MPI_BYTE, bytes};
  return {data, static_cast<int>((bytes + 7) / 8), MPI_DOUBLE, bytes};
}

}  // namespace halolab
