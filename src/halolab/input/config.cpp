#include "halolab/input/config.hpp"

#include <charconv>

#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

std::optional<int> tile_count(std::string_view text) {
  text = trimmed(text);
  int count = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count < 1) return std::nullopt;
  return count;
}

}  // namespace

std::optional<TileCounts> parse_tiles(std::string_view text) {
  if (text == "auto") return TileCounts{0, 0};
  if (text == "rows") return TileCounts{1, 0};
  if (text == "columns") return TileCounts{0, 1};
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) return std::nullopt;
  const auto px = tile_count(text.substr(0, cross));
  const auto py = tile_count(text.substr(cross + 1));
  if (px && py) return TileCounts{*px, *py};
  return std::nullopt;
}

}  // namespace halolab
