#include "halolab/exchange/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "halolab/error.hpp"

namespace halolab {
namespace {

constexpr std::int64_t no_eager_limit = std::numeric_limits<std::int64_t>::max();

// The fewest cells at which the widest tile is longer than `edge`. Tiles of unequal widths are
// taken to keep their proportions.
std::int64_t cells_for_edge_over(const Partition& partition, std::int64_t edge) {
  const int tiles = partition.tiles();
  if (partition.widest() - partition.narrowest() <= 1)
    return std::max<std::int64_t>(edge * tiles + 1, tiles);
  const double cells_per_edge = static_cast<double>(partition.cells()) / partition.widest();
  return static_cast<std::int64_t>(std::ceil(static_cast<double>(edge + 1) * cells_per_edge));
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
  const std::int64_t edge = eager_limit / (pattern.halo * std::int64_t{sizeof(double)});
  if (hangs_with(0, no_eager_limit)) size.nx = cells_for_edge_over(pattern.decomposition.x, edge);
  if (hangs_with(no_eager_limit, 0)) size.ny = cells_for_edge_over(pattern.decomposition.y, edge);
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
