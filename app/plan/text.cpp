#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "halolab/exchange/deadlock/explanation.hpp"
#include "halolab/measure/units.hpp"
#include "job/deadlock_report.hpp"
#include "job/grid.hpp"
#include "job/text.hpp"
#include "job/tiles.hpp"
#include "plan/method_summary.hpp"
#include "plan/plan.hpp"

namespace halolab::app {
namespace {

// The ranks as they lie on the grid, with each column's and row's cells beside them.
std::string tile_map(const Decomposition& tiles) {
  constexpr int most_drawn = 12;
  if (tiles.x.tiles() > most_drawn || tiles.y.tiles() > most_drawn)
    return tiles.dropped_tiles() > 0 ? dropped_tiles_picture(tiles) + '\n' : "";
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
      const int rank = tiles.rank_of({column, row});
      map += fmt::format(" {:>{}} |", rank == no_rank ? "." : fmt::to_string(rank), width);
    }
    map += fmt::format(" {}\n{}\n", tiles.y.range(row).size(), rule);
  }
  return map + widths + "cells\n";
}

std::string span_text(const std::string& low, const std::string& high) {
  return low == high ? low : low + " to " + high;
}

std::string tile_sizes_line(const Plan& plan) {
  const auto& [x, y, rank_map] = plan.job.decomposition;
  return fmt::format("{} cells; the busiest computes {:.3f} times the mean",
                     span_text(fmt::format("{}x{}", x.narrowest(), y.narrowest()),
                               fmt::format("{}x{}", x.widest(), y.widest())),
                     plan.job.load.imbalance);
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
  const int ranks = plan.job.decomposition.ranks();
  const bool any_drops = std::any_of(plan.tilings.begin(), plan.tilings.end(),
                                     [&](const auto& each) { return each.dropped(ranks) > 0; });
  std::vector<std::string> entries;
  for (const Tiling& each : plan.tilings) {
    entries.push_back(fmt::format("{}x{} ({})", each.px, each.py,
                                  any_drops ? each.dropped(ranks) : each.traffic));
  }
  return abridged(entries, 5, ", ", " and {} more") +
         (any_drops ? ", with the tiles that each drops" : ", by cells sent");
}

std::string hanging_size_text(const std::optional<HangingSize>& size) {
  if (!size) return "never";
  if (size->always) return "at any size";
  std::vector<std::string> bounds;
  if (size->nx) bounds.push_back(fmt::format("nx >= {}", *size->nx));
  if (size->ny) bounds.push_back(fmt::format("ny >= {}", *size->ny));
  if (bounds.empty()) return "only at a lower limit";
  return fmt::to_string(fmt::join(bounds, size->needs_both ? " and " : " or "));
}

std::string nodes_line(const Plan& plan) {
  const PlannedJob& job = plan.job;
  if (!job.ranks_a_node) {
    return fmt::format("taken to be {}; give --ranks-per-node",
                       job.nodes.count() == 1 ? "one" : "one for each rank");
  }
  return fmt::format("{}, with placement = \"{}\"; {} messages of {} in all pass between them",
                     job.nodes.count(), name(job.workload.config().decomposition.placement),
                     plan.traffic.off_node_messages, bytes_text(plan.traffic.off_node_bytes));
}

bool is_safe_only_here(const ModePlan& row) {
  return row.forecast.verdict == Verdict::safe && !is_safe(row.mode);
}

std::vector<std::string> mode_cells(const ModePlan& row) {
  const Forecast& forecast = row.forecast;
  std::vector<std::string> cells{std::string(name(row.mode)), std::string(name(forecast.verdict))};
  if (is_safe_only_here(row)) cells.back() += " here";
  if (forecast.verdict == Verdict::faulty) return cells;
  const auto chain_of = [](const Playback& played) {
    return played.deadlocks() ? "-" : fmt::to_string(played.longest_chain);
  };
  const auto& time = row.iteration;
  cells.insert(cells.end(),
               {halo_text(row.halo), row.place ? fmt::to_string(*row.place) : "-",
                time ? format_seconds(time->total()) : "-",
                time ? fmt::format("{:.0f}%", 100 * time->exchange / time->total()) : "-",
                chain_of(forecast.expected), chain_of(forecast.unbuffered),
                hanging_size_text(row.hangs_from),
                forecast.cycle().empty() ? "" : cycle_line(forecast.cycle())});
  return cells;
}

std::string modes_table(const Plan& plan) {
  TextTable table({"<mode", "<verdict", "halo", "place",
                   std::string(plan.job.workload.iteration_noun()), "exchanging", "in series",
                   "unbuffered", "<hangs", "<cycle"});
  for (const ModePlan& row : plan.modes) table.add(mode_cells(row));
  const bool has_caveat = std::any_of(plan.modes.begin(), plan.modes.end(), is_safe_only_here);
  return table.text() + (has_caveat ? "\n\nsafe here: can deadlock on other tiles." : "\n") +
         "\nunsafe: completes only because MPI buffers the messages.\n"
         "place: 1 more than the modes that are faster by more than the model can be out.\n"
         "in series: the most messages that wait one for another; unbuffered: the same above the "
         "limit." +
         (plan.job.decomposition.dropped_tiles() > 0
              ? "\nhangs: with the same tiles dropped. Another grid or tiling may drop others."
              : "");
}

std::string own_mode_text(const Plan& plan) {
  const PlannedJob& job = plan.job;
  const ModePlan& own = *std::find_if(plan.modes.begin(), plan.modes.end(),
                                      [&](const auto& row) { return row.mode == job.own_mode(); });
  const std::string subject = fmt::format("The input's mode, {},", name(own.mode));
  const std::string sizes =
      fmt::format("Its largest message has {} bytes, and the eager limit is {}",
                  plan.traffic.largest_message, job.machine.eager_limit.figure);
  switch (own.forecast.verdict) {
    case Verdict::safe:
      return subject + (is_safe(own.mode) ? " is safe at any size and on any tiles."
                                          : " completes on these tiles at any size, but can "
                                            "deadlock on others.");
    case Verdict::unsafe:
      return fmt::format("{} completes only because MPI buffers its messages.\n{}. It hangs: {}.",
                         subject, sizes, hanging_size_text(own.hangs_from));
    case Verdict::deadlock:
      return fmt::format(
          "{} will deadlock. {}.\n{}", subject, sizes,
          explain_deadlock(own.forecast.cycle(), job.decomposition, {.mode = own.mode},
                           plan.traffic.corners, {job.nodes, {}}));
    case Verdict::faulty:
      break;
  }
  return fmt::format("{} is faulty: {}.", subject, own.forecast.fault);
}

std::string best_mode_text(const Plan& plan) {
  const auto& [mode, halo, time, tied] = plan.best;
  std::vector<std::string_view> names;
  for (const ModeSpec& other : tied) names.push_back(name(other));
  return fmt::format(
      "The model's best for {} is mode {} with halo {}: {} per {}, of which {} is "
      "exchanging\nand {} reducing. `halolab compare` measures it.{}",
      plan.job.workload.label(), name(mode), halo_text(halo), format_seconds(time.total()),
      plan.job.workload.iteration_noun(), format_seconds(time.exchange),
      format_seconds(time.reduce),
      tied.empty() ? ""
                   : fmt::format("\nThe model cannot tell it from {}.", fmt::join(names, ", ")));
}

}  // namespace

std::string plan_text(const Plan& plan) {
  const PlannedJob& job = plan.job;
  const Decomposition& tiles = job.decomposition;
  const int dropped = tiles.dropped_tiles();
  std::string text = fmt::format(
      "{}: {} on {}, as {} tiles{}\n{}", job.workload.config().file.string(),
      grid_text(job.workload.config()), counted(tiles.ranks(), "rank"), tiles_text(tiles),
      dropped > 0 ? fmt::format(", with {} dropped for having no active cell", dropped) : "",
      tile_map(tiles));
  const auto add = [&text](std::string_view label, const std::string& line) {
    text += fmt::format("\n  {:<13}{}", label, line);
  };
  add("tiles", tile_sizes_line(plan));
  add("messages", traffic_line(plan.traffic));
  if (job.slabs) {
    add("slabs", slabs_line(*job.slabs, tiles.ranks()));
    add("transposes", transposes_line(*job.slabs));
    add("tree", tree_line(*job.slabs));
  }
  add("nodes", nodes_line(plan));
  add("memory", memory_line(plan));
  // They are ranked by their halos, which count for little beside a transpose.
  if (!job.slabs) add("best tiles", best_tilings_line(plan));
  const int nodes = job.nodes.count();
  return fmt::format("{}\n\n{}\n\n{}\n\n{}\n\n{}{}", text, modes_table(plan), own_mode_text(plan),
                     best_mode_text(plan), method_paragraphs(job.workload, plan.rivalry),
                     premises_text(job.machine, nodes, nodes < tiles.ranks()));
}

}  // namespace halolab::app
