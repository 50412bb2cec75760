#include "job/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "halolab/measure/units.hpp"

namespace halolab::app {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string bytes_text(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return bytes < 100 ? fmt::format("{:.3g} {}", bytes, units[unit])
                     : fmt::format("{:.0f} {}", bytes, units[unit]);
}

std::string tiles_text(const Decomposition& decomposition) {
  return fmt::format("{}x{}", decomposition.x.tiles(), decomposition.y.tiles());
}

std::string abridged(const std::vector<std::string>& items, std::size_t most,
                     std::string_view separator, fmt::format_string<std::size_t> rest) {
  const std::span named(items.data(), std::min(items.size(), most));
  return fmt::to_string(fmt::join(named, separator)) +
         (items.size() > most ? fmt::format(rest, items.size() - most) : "");
}

std::string hosts_text(const std::vector<std::string>& names) {
  return abridged(names, 4, ", ", " and {} more");
}

std::string latency_text(double seconds) {
  return fmt::format("simulated: every halo message takes at least {}", format_seconds(seconds));
}

std::string eager_limit_text(std::int64_t bytes) {
  return fmt::format(
      "imposed: standard sends of up to {} bytes are buffered, and larger ones synchronous", bytes);
}

}  // namespace halolab::app
