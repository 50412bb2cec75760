#include "job/tiles.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace halolab::app {
namespace {

char mark_of(const Decomposition& tiles, const Box& block) {
  std::int64_t dropped = 0;
  for (int row = block.y.begin; row < block.y.end; ++row) {
    for (int column = block.x.begin; column < block.x.end; ++column)
      dropped += tiles.is_dropped({column, row}) ? 1 : 0;
  }
  if (dropped == 0) return '#';
  return dropped == block.cells() ? '.' : '+';
}

}  // namespace

std::string halo_text(const Halo& halo) {
  return halo.x == halo.y ? fmt::to_string(halo.x) : fmt::format("[{}, {}]", halo.x, halo.y);
}

Json halo_json(const Halo& halo) { return halo.x == halo.y ? Json(halo.x) : Json{halo.x, halo.y}; }

Json dropped_tiles_json(const Decomposition& tiles) {
  Json dropped = Json::array();
  for (int row = 0; row < tiles.y.tiles(); ++row) {
    for (int column = 0; column < tiles.x.tiles(); ++column) {
      if (tiles.is_dropped({column, row})) dropped.push_back({column, row});
    }
  }
  return {{"dropped_tiles", dropped}, {"x_cells", tiles.x.widths()}, {"y_cells", tiles.y.widths()}};
}

std::string dropped_tiles_picture(const Decomposition& tiles) {
  if (tiles.dropped_tiles() == 0) return {};
  const Box all{{0, tiles.x.tiles()}, {0, tiles.y.tiles()}};
  const int columns = std::min(all.x.size(), 80);
  const int rows = std::min(all.y.size(), 20);
  std::string picture;
  for (int row = rows - 1; row >= 0; --row) {
    picture += "\n    ";
    for (int column = 0; column < columns; ++column)
      picture += mark_of(tiles, {share(all.x, columns, column), share(all.y, rows, row)});
  }
  const bool is_reduced = std::int64_t{columns} * rows < all.cells();
  return picture + (is_reduced
                        ? "\n    Of the tiles under a mark, # all have ranks, + some, . none."
                        : "\n    # has a rank, and . is dropped.");
}

}  // namespace halolab::app
