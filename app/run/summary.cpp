#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "halolab/exchange/transport.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/io/output.hpp"
#include "job/text.hpp"
#include "run/record.hpp"

namespace halolab::app {
namespace {

std::string verdict_line(const RunResult& result) {
  const std::string work =
      fmt::format("{} of {}", counted(result.outcome.iterations, "iteration"), name(result.method));
  switch (result.outcome.status) {
    case Status::converged:
      return "converged after " + work;
    case Status::roundoff:
      return "roundoff after " + work + ": the residual is as small as doubles allow";
    case Status::completed:
      return "completed the " + work + " asked for";
    default:
      return fmt::format("{} after {}", name(result.outcome.status), work);
  }
}

std::string ranks_line(const RunRecord& record) {
  const Decomposition& decomposition = record.distribution.decomposition;
  return fmt::format("{} as {}x{} tiles, {} each, halo {}{}", decomposition.ranks(),
                     decomposition.x.tiles(), decomposition.y.tiles(),
                     counted(static_cast<int>(record.placement.front().threads.size()), "thread"),
                     record.distribution.halo,
                     record.halo_was_clamped() ? " (clamped to the narrowest tile)" : "");
}

std::string exchange_line(const RunRecord& record) {
  const ModeSpec& mode = record.config.exchange.options.mode;
  const std::int64_t bytes = record.traffic().largest_message;
  if (bytes == 0) return fmt::format("{}, with no messages to send", name(mode));
  return fmt::format("{}, wait = {}: {}; up to {} bytes a message", name(mode),
                     name(record.waiting), calls_made(mode, record.waiting), bytes);
}

std::string hosts_line(const RunRecord& record) {
  const Traffic traffic = record.traffic();
  return fmt::format("{}; {} of the {} of an exchange pass between them",
                     hosts_text(record.hosts.names),
                     bytes_text(static_cast<double>(traffic.off_node_bytes)),
                     bytes_text(static_cast<double>(traffic.bytes)));
}

std::string residual_line(const RunRecord& record) {
  const Check& check = record.last_check();
  return fmt::format("{:.3e} ({:.2e} relative), largest at x = {:g}, y = {:g}", check.residual,
                     record.relative_residual(), record.config.grid.x.centre(check.i),
                     record.config.grid.y.centre(check.j));
}

std::string outflow_line(const RunResult& result) {
  std::vector<std::string> sides;
  for (const Side side : edges) {
    sides.push_back(
        fmt::format("{} {:.6g}", name(side), result.flows.outflow[side] + 0.0));  // never -0
  }
  return fmt::to_string(fmt::join(sides, ", "));
}

std::string flows_line(const RunRecord& record) {
  constexpr std::size_t most_listed = 8;
  const auto flows = named_flows(record.config, record.result.flows);
  std::vector<std::string> listed;
  for (std::size_t n = 0; n < std::min(flows.size(), most_listed); ++n) {
    listed.push_back(fmt::format("{} {:.6g}", in_quotes(flows[n].first), flows[n].second + 0.0));
  }
  if (flows.size() > most_listed)
    listed.push_back(fmt::format("and {} more in the report", flows.size() - most_listed));
  return fmt::to_string(fmt::join(listed, ", "));
}

std::string seconds_line(const RunRecord& record) {
  const PhaseSeconds& seconds = record.result.seconds;
  return fmt::format("{:.3f} = input {:.3f}, setup {:.3f}, solve {:.3f}, output {:.3f}",
                     record.total.slowest, seconds.input.slowest, seconds.setup.slowest,
                     seconds.solve.slowest, seconds.output.slowest);
}

}  // namespace

std::string run_summary(const RunRecord& record) {
  const Config& config = record.config;
  const RunResult& result = record.result;
  std::string text = fmt::format("{}: {}", config.file.string(), verdict_line(result));
  const auto add = [&text](std::string_view label, const std::string& line) {
    text += fmt::format("\n  {:<10}{}", label, line);
  };
  add("grid", fmt::format("{}x{} cells", config.grid.x.cells, config.grid.y.cells));
  add("ranks", ranks_line(record));
  add("exchange", exchange_line(record));
  if (record.hosts.several()) add("hosts", hosts_line(record));
  if (const double latency = config.exchange.options.latency.seconds; latency > 0) {
    add("latency", latency_text(latency));
  }
  add("residual", residual_line(record));
  add("accuracy", accuracy_text(result.outcome.accuracy));
  if (result.error) {
    add("error", fmt::format("{:.3e} at most, {:.3e} rms, against the exact answer",
                             result.error->max, result.error->rms));
  }
  if (result.singular) {
    add("mean", fmt::format("{:.3e} taken from the source, as no side fixes u",
                            result.outcome.mean_removed));
  }
  add("source", fmt::format("{:.6g} in all, which the outflows{}{} should add up to",
                            result.outcome.source_total + 0.0,
                            config.regions.empty() ? "" : " and the regions' flows",
                            config.reaction.is_zero() ? "" : " and the reaction"));
  add("outflow", outflow_line(result));
  if (!config.regions.empty() || !config.parts.empty()) add("flows", flows_line(record));
  if (!config.reaction.is_zero())
    add("reaction", fmt::format("{:.6g} taken up by c u", result.flows.reaction_total + 0.0));
  add("seconds", seconds_line(record));
  add("speed", fmt::format("{:.4g} million cells a second while iterating",
                           record.cells_per_second() / 1e6));
  if (const std::filesystem::path& file = result.output.file; !file.empty()) {
    const std::string xdmf = fmt::format(", and {} for ParaView", io::xdmf_path(file).string());
    add("wrote", file.string() + (result.output.has_xdmf ? xdmf : ""));
  }
  return text;
}

std::string timing_table(const RunResult& result) {
  std::string text = fmt::format("\n{:>5}  {:>13}  {:>5}  {:<14}{:>10}{:>10}{:>10}", "level",
                                 "cells", "ranks", "operation", "slowest s", "mean s", "min s");
  for (const LevelTime& time : result.levels) {
    text +=
        fmt::format("\n{:>5}  {:>13}  {:>5}  {:<14}{:>10.6f}{:>10.6f}{:>10.6f}", time.row.level,
                    fmt::format("{}x{}", time.row.nx, time.row.ny), time.row.ranks,
                    time.row.operation, time.seconds.slowest, time.seconds.mean, time.seconds.min);
  }
  return text;
}

}  // namespace halolab::app
