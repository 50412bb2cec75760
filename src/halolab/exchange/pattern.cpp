#include "halolab/exchange/pattern.hpp"

#include <fmt/core.h>

#include <utility>

#include "halolab/error.hpp"

namespace halolab {
namespace {

// Phases save messages, but may wait twice. They only gain where the tiles lie in a line that is
// periodic across: one phase is then a copy, and the other sends two messages in place of six.
// An unsafe mode is there to show its deadlock, which phases could change.
Corners choose_corners(const Decomposition& tiles, Ghosts needed, const ModeSpec& mode) {
  const bool is_line = (tiles.x.wraps() && tiles.y.tiles() > 1) ||  //
                       (tiles.y.wraps() && tiles.x.tiles() > 1);
  const bool gains = needed == Ghosts::with_corners && is_line && is_safe(mode);
  return gains ? Corners::phases : Corners::messages;
}

}  // namespace

Payload Payload::of(std::span<const ArrayShape> arrays) {
  Payload payload{.has_single_rows = arrays.size() == 1 && arrays[0].halo.y == 1,
                  .arrays = static_cast<int>(arrays.size())};
  for (const auto& [cell_bytes, halo] : arrays) {
    payload.left_and_right.per_cell += cell_bytes * halo.x;
    payload.bottom_and_top.per_cell += cell_bytes * halo.y;
    payload.corner += cell_bytes * halo.x * halo.y;
  }
  return payload;
}

std::vector<Pattern> Pattern::phases() const {
  if (corners != Corners::phases) return {*this};
  std::vector<Pattern> parts;
  for (const Axes part : {Axes::x, Axes::y, Axes::diagonals}) {
    if (part != Axes::diagonals || uses(Side::top_right)) parts.emplace_back(*this).axes = part;
  }
  return parts;
}

bool Pattern::uses(Side side) const {
  const auto serves = [this](Axes part) { return axes == Axes::both || axes == part; };
  const auto [x, y] = offset(side);
  if (y == 0) return halo.x > 0 && serves(Axes::x);
  if (x == 0) return halo.y > 0 && serves(Axes::y);
  const bool may_be_sent = corners == Corners::messages || decomposition.dropped_tiles() > 0;
  return ghosts == Ghosts::with_corners && payload.corner > 0 && serves(Axes::diagonals) &&
         may_be_sent;
}

// Each way has a relay of its own. A link has a message each way, so one missing relay is enough.
bool Pattern::relays_corner(const TileIndex& tile, const TileIndex& diagonal) const {
  return corners == Corners::phases && !decomposition.is_dropped({tile.column, diagonal.row}) &&
         !decomposition.is_dropped({diagonal.column, tile.row});
}

bool Pattern::has_messages() const {
  return (uses(Side::left) && decomposition.x.tiles() > 1) ||
         (uses(Side::bottom) && decomposition.y.tiles() > 1) || axes == Axes::diagonals;
}

// Cells beyond a wall stay as they are, so they are not sent.
bool Pattern::forwards_ghosts(int tile_column, Side left_or_right) const {
  return corners == Corners::phases && decomposition.x.next(tile_column, offset(left_or_right).x);
}

std::int64_t Pattern::bytes(const TileIndex& tile, Side side) const {
  const auto along = [](const Payload::Edge& edge, const Range& cells) {
    return edge.fixed + edge.per_cell * cells.size();
  };
  const auto [x, y] = offset(side);
  if (y == 0) return along(payload.left_and_right, decomposition.y.range(tile.row));
  if (x != 0) return payload.corner;
  std::int64_t row = along(payload.bottom_and_top, decomposition.x.range(tile.column));
  for (const Side end : {Side::left, Side::right}) {
    if (forwards_ghosts(tile.column, end)) row += payload.corner;
  }
  return row;
}

Pattern pattern_for(const Decomposition& tiles, const Halo& halo, Ghosts needed,
                    const ExchangeOptions& options) {
  if (needed == Ghosts::with_corners && !options.mode.sends_corners())
    return {tiles, halo, needed, Corners::phases};
  const bool is_open = options.corners == Corners::automatic;
  return {tiles, halo, needed,
          is_open ? choose_corners(tiles, needed, options.mode) : options.corners};
}

void require_halo_fits(const Decomposition& tiles, const Halo& halo) {
  if (halo.x < 0 || halo.y < 0) throw Error(Fault::input, "a halo cannot be negative");
  if (halo == 0) throw Error(Fault::input, "a halo must be at least one cell wide along x or y");
  for (const auto& [axis, width] : {std::pair{&tiles.x, halo.x}, std::pair{&tiles.y, halo.y}}) {
    if (axis->sides_with_neighbours() == 0 || width <= axis->narrowest()) continue;
    throw Error(
        Fault::input,
        fmt::format("a halo of {} cells is wider than a tile of {} along {}; use a narrower "
                    "halo, or fewer tiles that way",
                    width, axis->narrowest(), axis == &tiles.x ? 'x' : 'y'));
  }
}

}  // namespace halolab
