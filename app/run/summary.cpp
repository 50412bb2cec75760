#include <fmt/format.h>

#include "halolab/exchange/transport.hpp"
#include "job/grid.hpp"
#include "job/text.hpp"
#include "job/tiles.hpp"
#include "run/run.hpp"

namespace halolab::app {
namespace {

std::string ranks_line(const RunRecord& record) {
  return fmt::format("{} as {} tiles, {} each, halo {}{}", record.tiles.ranks(),
                     tiles_text(record.tiles),
                     counted(std::ssize(record.placement.front().threads), "thread"),
                     halo_text(record.traffic.halo),
                     record.halo_was_clamped() ? " (clamped to the narrowest tile)" : "");
}

std::string exchange_line(const RunRecord& record) {
  const ModeSpec& mode = record.workload.config().exchange.options.mode;
  const std::int64_t bytes = record.traffic.largest_message;
  if (bytes == 0) return fmt::format("{}, with no messages to send", name(mode));
  return fmt::format("{}{}, wait = {}: {}; up to {} bytes a message", name(mode),
                     phases_text(record.traffic.corners), name(record.waiting),
                     calls_made(mode, record.waiting), bytes);
}

std::string hosts_line(const RunRecord& record) {
  return fmt::format("{}; {} of the {} of an exchange pass between them",
                     hosts_text(record.hosts.names), bytes_text(record.traffic.off_node_bytes),
                     bytes_text(record.traffic.bytes));
}

std::string seconds_line(const RunRecord& record) {
  const auto& [input, setup, solve, output, total] = record.seconds;
  std::string line =
      fmt::format("{:.3f} = input {:.3f}, setup {:.3f}, solve {:.3f}, output {:.3f}", total.slowest,
                  input.slowest, setup.slowest, solve.slowest, output.slowest);
  if (record.result.earlier_seconds > 0)
    line +=
        fmt::format("; {:.3f} with the runs before the restart", record.seconds_with_restarts());
  return line;
}

std::string shares_line(const TimeShares& shares) {
  return fmt::format("compute {:.0f}%, exchange {:.0f}%, reduce {:.0f}% while iterating",
                     100 * shares.compute, 100 * shares.exchange, 100 * shares.reduce);
}

}  // namespace

std::string run_summary(const RunRecord& record) {
  const Config& config = record.workload.config();
  std::string text = fmt::format("{}: {}", config.file.string(), record.result.headline);
  const auto add = [&text](std::string_view label, const std::string& line) {
    text += fmt::format("\n  {:<10}{}", label, line);
  };
  add("grid", grid_text(config));
  add("ranks", ranks_line(record));
  add("exchange", exchange_line(record));
  if (record.hosts.several()) add("hosts", hosts_line(record));
  if (const double latency = config.exchange.options.latency.seconds; latency > 0) {
    add("latency", latency_text(latency));
  }
  if (const auto limit = config.exchange.options.eager_limit)
    add("eager", eager_limit_text(*limit));
  for (const auto& [label, line] : record.result.lines) add(label, line);
  add("seconds", seconds_line(record));
  add("shares", shares_line(record.shares));
  add("speed", fmt::format("{:.4g} million cells a second while iterating",
                           record.cells_per_second() / 1e6));
  if (!record.result.wrote.empty()) add("wrote", record.result.wrote);
  return text;
}

std::string timing_table(const RunResult& result) {
  std::string text = fmt::format("\n{:>5}  {:>13}  {:>5}  {:<14}{:>10}{:>10}{:>10}", "level",
                                 "cells", "ranks", "operation", "slowest s", "mean s", "min s");
  for (const auto& [level, cells, ranks, operation, seconds] : result.levels) {
    text += fmt::format("\n{:>5}  {:>13}  {:>5}  {:<14}{:>10.6f}{:>10.6f}{:>10.6f}", level,
                        fmt::format("{}x{}", cells[0], cells[1]), ranks, operation, seconds.slowest,
                        seconds.mean, seconds.min);
  }
  return text;
}

}  // namespace halolab::app
