#include "job/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

std::string hosts_text(const std::vector<std::string>& names) {
  const std::ptrdiff_t named = std::min<std::ptrdiff_t>(std::ssize(names), 4);
  const std::string first = fmt::to_string(fmt::join(names.begin(), names.begin() + named, ", "));
  return named == std::ssize(names)
             ? first
             : fmt::format("{} and {} more", first, std::ssize(names) - named);
}

std::string latency_text(double seconds) {
  return fmt::format("simulated: every halo message takes at least {}", format_seconds(seconds));
}

}  // namespace halolab::app
