#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "deadlock_report.hpp"
#include "halolab/measure/units.hpp"
#include "plan_output.hpp"
#include "text.hpp"

namespace halolab::app {
namespace {

// The ranks as they lie on the grid, with each column's and row's cells beside them.
std::string tile_map(const Decomposition& tiles) {
  constexpr int most_drawn = 12;
  if (tiles.x.tiles() > most_drawn || tiles.y.tiles() > most_drawn) return {};
  const int width = std::max<int>(3, static_cast<int>(fmt::formatted_size("{}", tiles.x.widest())));
  std::string rule = "  +";
  std::string widths = "   ";
  for (int column = 0; column < tiles.x.tiles(); ++column) {
    rule += std::string(width + 2, '-') + '+';
    widths += fmt::format(" {:>{}}  ", tiles.x.range(column).size(), width);
  }
  std::string map = '\n' + rule + '\n';
  for (int row = tiles.y.tiles() - 1; row >= 0; --row) {
    map += "  |";
    for (int column = 0; column < tiles.x.tiles(); ++column) {
      map += fmt::format(" {:>{}} |", tiles.rank_of({column, row}), width);
    }
    map += fmt::format(" {}\n{}\n", tiles.y.range(row).size(), rule);
  }
  return map + widths + "cells\n";
}

std::string span_text(const std::string& low, const std::string& high) {
  return low == high ? low : low + " to " + high;
}

std::string tile_sizes_line(const Plan& plan) {
  const auto& [x, y] = plan.decomposition;
  return fmt::format("{} cells; the largest has {:.3f} times the mean",
                     span_text(fmt::format("{}x{}", x.narrowest(), y.narrowest()),
                               fmt::format("{}x{}", x.widest(), y.widest())),
                     plan.imbalance);
}

std::string traffic_line(const Traffic& traffic) {
  if (traffic.messages == 0) return "none";
  const auto size = [](std::int64_t bytes) { return bytes_text(static_cast<double>(bytes)); };
  return fmt::format("{} an exchange, of {} each and {} in all; up to {} a rank (halo {}{})",
                     traffic.messages,
                     span_text(size(traffic.smallest_message), size(traffic.largest_message)),
                     size(traffic.bytes), traffic.most_messages_of_a_rank, traffic.halo,
                     traffic.corners == Corners::with ? ", corners" : "");
}

std::string memory_line(const Plan& plan) {
  const auto sizes = [](const Footprint& memory) {
    return fmt::format("{} resident, with {} of fields allocated", bytes_text(memory.resident),
                       bytes_text(memory.fields));
  };
  const Footprint& root = plan.root_memory;
  const Footprint& others = plan.most_memory;
  if (root.fields <= 1.1 * others.fields || others.fields == 0) {
    return "a rank has " + sizes(larger(root, others));
  }
  return fmt::format("a rank has {}; rank 0 has {}", sizes(others), sizes(root));
}

std::string best_tilings_line(const Plan& plan) {
  std::vector<std::string> entries;
  for (const Tiling& tiling : plan.best_tilings) {
    entries.push_back(fmt::format("{}x{} ({})", tiling.px, tiling.py, tiling.traffic));
  }
  return fmt::format("{}, by cells sent", fmt::join(entries, ", "));
}

std::string hanging_size_text(const Forecast& forecast) {
  if (forecast.verdict == Verdict::safe) return "never";
  const HangingSize& size = forecast.hangs_from;
  if (size.always) return "at any size";
  std::vector<std::string> bounds;
  if (size.nx) bounds.push_back(fmt::format("nx >= {}", *size.nx));
  if (size.ny) bounds.push_back(fmt::format("ny >= {}", *size.ny));
  return bounds.empty() ? "on a large grid" : fmt::to_string(fmt::join(bounds, " or "));
}

std::string modes_table(const Plan& plan) {
  std::vector<std::string> titles{"<mode", "<verdict", "halo", "chain", "unbuffered"};
  if (plan.network) titles.emplace_back("model time");
  titles.insert(titles.end(), {"<hangs", "<cycle"});
  TextTable table(titles);
  const auto chain_of = [](const Playback& played) {
    return played.deadlocks() ? "-" : fmt::to_string(played.longest_chain);
  };
  for (const ModePlan& row : plan.modes) {
    const Forecast& forecast = row.forecast;
    std::vector<std::string> cells{std::string(name(row.mode)), std::string(name(forecast.verdict)),
                                   fmt::to_string(row.halo), chain_of(forecast.expected),
                                   chain_of(forecast.unbuffered)};
    if (plan.network) {
      cells.push_back(forecast.expected.deadlocks() ? "-"
                                                    : format_seconds(forecast.expected.seconds));
    }
    cells.push_back(hanging_size_text(forecast));
    cells.push_back(forecast.cycle().empty() ? "" : cycle_line(forecast.cycle()));
    table.add(cells);
  }
  return table.text();
}

std::string plan_legend(const Plan& plan) {
  std::string text =
      "unsafe: completes only because MPI buffers the messages.\n"
      "chain: the most messages that wait one for another; unbuffered: the same above the limit.";
  if (!plan.network) return text;
  return fmt::format(
      "{}\nmodel time: a model of one exchange, not a measurement, with {} latency and {:.3g} "
      "GB/s.",
      text, format_seconds(plan.network->latency), plan.network->bandwidth / 1e9);
}

}  // namespace

std::string plan_text(const Config& config, const Plan& plan, const std::string& limit_origin) {
  const Decomposition& tiles = plan.decomposition;
  std::string text = fmt::format("{}: {}x{} cells on {}, as {} tiles\n{}", config.file.string(),
                                 tiles.x.cells(), tiles.y.cells(), counted(tiles.ranks(), "rank"),
                                 tiles_text(tiles), tile_map(tiles));
  const auto add = [&text](std::string_view label, const std::string& line) {
    text += fmt::format("\n  {:<13}{}", label, line);
  };
  add("tiles", tile_sizes_line(plan));
  add("messages", traffic_line(plan.traffic));
  add("memory", memory_line(plan));
  add("best tiles", best_tilings_line(plan));
  add("eager limit", fmt::format("{} bytes, {}", plan.eager_limit, limit_origin));
  return fmt::format("{}\n\n{}\n\n{}", text, modes_table(plan), plan_legend(plan));
}

}  // namespace halolab::app
