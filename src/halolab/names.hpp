#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>

namespace halolab {

// An enumeration that users can spell has a `names(Enum)` beside it, in the enumerators' order.
template <class Enum>
concept Named = std::is_enum_v<Enum> && requires {
  names(Enum{});
};

template <Named Enum>
constexpr std::string_view name(Enum value) {
  return names(Enum{})[static_cast<std::size_t>(value)];
}

template <Named Enum>
constexpr std::optional<Enum> from_name(std::string_view text) {
  const auto all = names(Enum{});
  for (std::size_t n = 0; n < all.size(); ++n) {
    if (text == all[n]) return static_cast<Enum>(n);
  }
  return std::nullopt;
}

}  // namespace halolab
