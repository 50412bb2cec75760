#include "text.hpp"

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

TextTable::TextTable(const std::vector<std::string>& titles) : rows_(1) {
  for (const std::string& title : titles) {
    to_left_.push_back(title.starts_with('<'));
    rows_.front().push_back(title.substr(to_left_.back() ? 1 : 0));
  }
}

std::string TextTable::text() const {
  std::vector<std::size_t> widths(to_left_.size());
  const auto cells_in_columns = [&](const std::vector<std::string>& row) {
    return row.size() < widths.size() ? row.size() - 1 : widths.size();
  };
  for (const auto& row : rows_) {
    for (std::size_t n = 0; n < cells_in_columns(row); ++n) {
      widths[n] = std::max(widths[n], row[n].size());
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : rows_) {
    std::string& line = lines.emplace_back();
    for (std::size_t n = 0; n < row.size(); ++n) {
      const bool to_left = to_left_[n] || n >= cells_in_columns(row);
      line += to_left ? fmt::format("  {:<{}}", row[n], widths[n])
                      : fmt::format("  {:>{}}", row[n], widths[n]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace halolab::app
