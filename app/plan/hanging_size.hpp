#pragma once

#include <cstdint>
#include <optional>

#include "halolab/exchange/pattern.hpp"

namespace halolab::app {

// With the same tiles, halo and arrays, an exchange hangs once the grid reaches either size. Rows
// grow with nx and columns with ny; where one is empty, those messages never cause a hang.
struct HangingSize {
  bool always = false;      // even on tiles that are no wider than the halo
  bool needs_both = false;  // neither size alone is enough
  std::optional<int> nx{};
  std::optional<int> ny{};
};

// Every size is found by playing the exchange on it. Unequal tiles keep their proportions, and
// dropped ones stay dropped.
HangingSize hanging_size(const Pattern& pattern, const ModeSpec& mode, std::int64_t eager_limit);

}  // namespace halolab::app
