#include "halolab/exchange/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "halolab/error.hpp"

namespace halolab {
namespace {

constexpr std::int64_t no_eager_limit = std::numeric_limits<std::int64_t>::max();

// The fewest cells at which a tile is longer than `edge`. Of equal tiles, the first ones take the
// remainder. Unequal ones are taken to keep their proportions, and the widest counts.
std::int64_t cells_for_edge_over(const Partition& partition, std::int64_t edge, int tile = 0) {
  const int tiles = partition.tiles();
  if (partition.widest() - partition.narrowest() <= 1)
    return std::max<std::int64_t>(edge * tiles + tile + 1, tiles);
  const double cells_per_edge = static_cast<double>(partition.cells()) / partition.widest();
  return static_cast<std::int64_t>(std::ceil(static_cast<double>(edge + 1) * cells_per_edge));
}

// In phases, rows are longer by their ghost columns, of which a tile at a wall has fewer.
std::int64_t cells_for_rows_over(const Pattern& pattern, std::int64_t bytes) {
  const Partition& x = pattern.decomposition.x;
  const auto ghost_bytes = [&](int column) {
    return pattern.payload.corner * (int{pattern.forwards_ghosts(column, Side::left)} +
                                     int{pattern.forwards_ghosts(column, Side::right)});
  };
  const int column = x.tiles() > 1 && ghost_bytes(1) > ghost_bytes(0) ? 1 : 0;
  const std::int64_t edge = (bytes - ghost_bytes(column)) / pattern.payload.bottom_and_top.per_cell;
  return cells_for_edge_over(x, edge, column);
}

HangingSize hanging_size(const Simulator& simulator, const Pattern& pattern,
                         std::int64_t eager_limit) {
  // Corners keep their size however the grid grows.
  const auto hangs_with = [&](std::int64_t limit_of_rows, std::int64_t limit_of_columns) {
    EagerLimits limits = eager_limits(eager_limit);
    limits[Side::bottom] = limits[Side::top] = limit_of_rows;
    limits[Side::left] = limits[Side::right] = limit_of_columns;
    return simulator.play(limits).deadlocks();
  };
  HangingSize size;
  size.always = hangs_with(no_eager_limit, no_eager_limit);
  if (size.always) return size;
  if (hangs_with(0, no_eager_limit)) size.nx = cells_for_rows_over(pattern, eager_limit);
  if (hangs_with(no_eager_limit, 0)) {
    size.ny = cells_for_edge_over(pattern.decomposition.y,
                                  eager_limit / pattern.payload.left_and_right.per_cell);
  }
  return size;
}

Forecast forecast_by(const Simulator& simulator, const Pattern& pattern, std::int64_t eager_limit,
                     const Interconnect& interconnect) {
  Forecast result;
  result.expected = simulator.play(eager_limits(eager_limit), interconnect);
  result.unbuffered = simulator.play_unbuffered(interconnect);
  if (!result.unbuffered.deadlocks()) return result;
  result.verdict = result.expected.deadlocks() ? Verdict::deadlock : Verdict::unsafe;
  result.hangs_from = hanging_size(simulator, pattern, eager_limit);
  return result;
}

}  // namespace

Forecast forecast(const Pattern& pattern, const ModeSpec& mode, std::int64_t eager_limit,
                  const Interconnect& interconnect) {
  try {
    return forecast_by(Simulator(pattern, mode), pattern, eager_limit, interconnect);
  } catch (const Error& error) {
    Forecast result;
    result.verdict = Verdict::faulty;
    result.fault = error.what();
    return result;
  }
}

}  // namespace halolab
