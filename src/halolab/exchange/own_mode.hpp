#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halolab/exchange/schedule.hpp"

namespace halolab {

// Of a tile's place along an axis.
enum class Parity { even, odd };

constexpr auto names(Parity) { return std::array{"even", "odd"}; }

// One call of a pattern that a user wrote. With a parity, each of its two messages is left out by
// the tiles that have the other parity along that message's axis.
struct OwnCall {
  Call call = Call::wait_all;
  std::optional<Side> to{};
  std::optional<Side> from{};
  std::optional<Parity> parity{};
};

// The calls must send and receive every message once, and wait for all that they start. They may
// leave out the corners altogether.
ModeSpec own_mode(std::string name, std::vector<OwnCall> calls);

}  // namespace halolab
