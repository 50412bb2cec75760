#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "halolab/measure/units.hpp"
#include "job/deadlock_report.hpp"
#include "job/text.hpp"
#include "job/tiles.hpp"
#include "plan/plan.hpp"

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
  const auto& [x, y, rank_map] = plan.decomposition;
  return fmt::format("{} cells; the largest has {:.3f} times the mean",
                     span_text(fmt::format("{}x{}", x.narrowest(), y.narrowest()),
                               fmt::format("{}x{}", x.widest(), y.widest())),
                     plan.imbalance);
}

std::string traffic_line(const Traffic& traffic) {
  if (traffic.messages == 0) return "none";
  return fmt::format(
      "{} an exchange, of {} each and {} in all; up to {} a rank (halo {}{}{})", traffic.messages,
      span_text(bytes_text(traffic.smallest_message), bytes_text(traffic.largest_message)),
      bytes_text(traffic.bytes), traffic.most_messages_of_a_rank, halo_text(traffic.halo),
      traffic.ghosts == Ghosts::with_corners ? ", corners" : "", phases_text(traffic.corners));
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

std::string nodes_line(const Plan& plan) {
  if (!plan.ranks_a_node) {
    return fmt::format("taken to be {}; give --ranks-per-node",
                       plan.nodes.count() == 1 ? "one" : "one for each rank");
  }
  return fmt::format("{}, with placement = \"{}\"; {} messages of {} in all pass between them",
                     plan.nodes.count(), name(plan.workload.config().decomposition.placement),
                     plan.traffic.off_node_messages, bytes_text(plan.traffic.off_node_bytes));
}

std::vector<std::string> mode_cells(const ModePlan& row) {
  const Forecast& forecast = row.forecast;
  std::vector<std::string> cells{std::string(name(row.mode)), std::string(name(forecast.verdict))};
  if (forecast.verdict == Verdict::faulty) return cells;
  const auto chain_of = [](const Playback& played) {
    return played.deadlocks() ? "-" : fmt::to_string(played.longest_chain);
  };
  const auto& time = row.iteration;
  cells.insert(
      cells.end(),
      {fmt::to_string(row.halo), time ? format_seconds(time->total()) : "-",
       time ? fmt::format("{:.0f}%", 100 * time->exchange / time->total()) : "-",
       chain_of(forecast.expected), chain_of(forecast.unbuffered), hanging_size_text(forecast),
       forecast.cycle().empty() ? "" : cycle_line(forecast.cycle())});
  return cells;
}

std::string modes_table(const Plan& plan) {
  TextTable table({"<mode", "<verdict", "halo", "iteration", "exchanging", "in series",
                   "unbuffered", "<hangs", "<cycle"});
  for (const ModePlan& row : plan.modes) table.add(mode_cells(row));
  return table.text() +
         "\n\nunsafe: completes only because MPI buffers the messages.\n"
         "in series: the most messages that wait one for another; unbuffered: the same above the "
         "limit.";
}

std::string best_line(const Plan& plan) {
  const IterationTime& time = plan.best.iteration.value();
  return fmt::format(
      "The model's best for {} is mode {} with halo {}: {} an iteration, of which {} is "
      "exchanging\nand {} reducing. `halolab compare` measures it.",
      plan.workload.label(), name(plan.best.mode), plan.best.halo, format_seconds(time.total()),
      format_seconds(time.exchange), format_seconds(time.reduce));
}

template <class Figure>
std::string origin_of(const Premise<Figure>& premise, std::string_view benchmark) {
  return premise.assumed() ? fmt::format("assumed; `halolab bench {}` measures yours", benchmark)
                           : premise.origin;
}

std::string labelled(std::string_view label, const std::string& line) {
  return fmt::format("\n  {:<13}{}", label, line);
}

std::string premises_text(const Plan& plan) {
  const Machine& machine = plan.machine;
  const auto network_line = [](const Premise<Network>& network) {
    return fmt::format("{} latency and {:.3g} GB/s, {}", format_seconds(network.figure.latency),
                       network.figure.bandwidth / 1e9, origin_of(network, "exchange"));
  };
  std::string text = "Times are a model, not a measurement. It rests on:";
  text += labelled("eager limit", fmt::format("{} bytes, {}", machine.eager_limit.figure,
                                              origin_of(machine.eager_limit, "exchange")));
  if (plan.nodes.count() < plan.decomposition.ranks())
    text += labelled("on a node", network_line(machine.on_node));
  if (plan.nodes.count() > 1) text += labelled("off a node", network_line(machine.off_node));
  const CellCosts& cells = machine.cells.figure;
  return text +
         labelled("a cell", fmt::format("{:.2g} ns a sweep in cache and {:.2g} ns from memory, {}",
                                        1e9 * cells.update, 1e9 * cells.pass,
                                        origin_of(machine.cells, "memory")));
}

}  // namespace

std::string plan_text(const Plan& plan) {
  const Decomposition& tiles = plan.decomposition;
  std::string text =
      fmt::format("{}: {}x{} cells on {}, as {} tiles\n{}", plan.workload.config().file.string(),
                  tiles.x.cells(), tiles.y.cells(), counted(tiles.ranks(), "rank"),
                  tiles_text(tiles), tile_map(tiles));
  text += labelled("tiles", tile_sizes_line(plan));
  text += labelled("messages", traffic_line(plan.traffic));
  text += labelled("nodes", nodes_line(plan));
  text += labelled("memory", memory_line(plan));
  text += labelled("best tiles", best_tilings_line(plan));
  return fmt::format("{}\n\n{}\n\n{}\n\n{}", text, modes_table(plan), best_line(plan),
                     premises_text(plan));
}

}  // namespace halolab::app
