#include <fmt/format.h>

#include <set>
#include <vector>

#include "compare/compare.hpp"
#include "halolab/exchange/transport.hpp"
#include "job/deadlock_report.hpp"
#include "job/grid.hpp"
#include "job/text.hpp"
#include "job/tiles.hpp"

namespace halolab::app {
namespace {

// Too few samples have no interval that deserves the name.
std::string estimate_text(const Estimate& value, int decimals) {
  const char mark = value.noisy() ? '~' : ' ';
  if (value.samples < fewest_trusted_samples) {
    return fmt::format("{:.{}f}{}", value.median, decimals, mark);
  }
  return fmt::format("{0:.{3}f} [{1:.{3}f}, {2:.{3}f}]{4}", value.median, value.low, value.high,
                     decimals, mark);
}

std::string microseconds_text(const Estimate& seconds) {
  const double us = 1e6 * seconds.median;
  return fmt::format("{:.{}f}", us, us < 10 ? 2 : (us < 100 ? 1 : 0));
}

bool is_ok_only_here(const ComparedRow& row) {
  return !row.needs_buffering && !is_safe(row.choice.mode);
}

const char* result_of(const ComparedRow& row) {
  if (row.needs_buffering) return "buffered";
  return is_ok_only_here(row) ? "ok here" : "ok";
}

std::vector<std::string> compared_cells(const ComparedRow& row, bool with_corners,
                                        bool several_hosts) {
  const Choice& choice = row.choice;
  std::vector<std::string> cells{std::string(name(choice.mode)), layout_text(choice),
                                 halo_text(choice.widths), std::string(name(choice.packing))};
  if (with_corners) cells.emplace_back(name(choice.corners));
  cells.push_back(fmt::to_string(row.traffic.largest_message));
  if (several_hosts) cells.push_back(fmt::to_string(row.traffic.off_node_bytes));
  if (!row.measured) {
    cells.insert(cells.end(), {"deadlock", cycle_line(row.deadlock)});
    return cells;
  }
  const Measurement& measured = *row.measured;
  const auto percent = [](double share) { return fmt::format("{:.0f}%", 100 * share); };
  cells.insert(
      cells.end(),
      {result_of(row), fmt::to_string(measured.place), estimate_text(measured.ratio_to_best, 2),
       microseconds_text(measured.per_iteration), microseconds_text(measured.per_bare_exchange),
       microseconds_text(measured.per_exchange), percent(measured.shares.pack),
       percent(measured.shares.wait), percent(measured.shares.compute),
       fmt::format("{:.2f}", measured.imbalance), measured.same_bits ? "same" : "DIFFER"});
  return cells;
}

// Rows that deadlock come last.
std::string work_line(const Comparison& comparison) {
  const std::optional<Measurement>& first = comparison.rows.front().measured;
  if (!first) return "no mode completed";
  return fmt::format("up to {} of {} of {} ({}), wait = {}", counted(comparison.repeats, "round"),
                     counted(first->iterations, comparison.iteration_noun), comparison.label,
                     name(first->status), name(comparison.waiting));
}

std::string comparison_legend(const Comparison& comparison) {
  std::string text = fmt::format(
      "over best: the time over the fastest safe row's within a round, as median [95% interval].\n"
      "place: 1 + the rows whose intervals lie over 2% lower. bytes: of the largest message.\n"
      "us/bare exchange: microseconds for one, in a loop of nothing else. with waits: the same\n"
      "amid the {}s, where a rank also waits for neighbours that are still computing.",
      comparison.iteration_noun);
  if (comparison.hosts.several())
    text += "\noff-node: the bytes of one exchange that pass between hosts.";
  if (comparison.first_measured(
          [](const auto& row) { return row.measured->ratio_to_best.noisy(); })) {
    text += "\n~: a rough figure: the row needs more --repeats or --iterations.";
  }
  if (comparison.first_measured([](const auto& row) { return row.choice.uneven(); })) {
    text += "\n*: tiles of the input's own widths, or slabs.";
  }
  if (comparison.first_measured(
          [](const auto& row) { return row.choice.decomposition.dropped_tiles() > 0; })) {
    text += "\ntiles: those beyond the number of ranks have no active cell, and are dropped.";
  }
  if (comparison.first_measured(is_ok_only_here))
    text += "\nok here: can deadlock on other tiles, and so is never recommended.";
  if (comparison.first_measured([](const auto& row) { return row.needs_buffering; })) {
    text += "\nbuffered: completed only because MPI buffered the messages; larger ones hang.";
  }
  return text;
}

std::string calls_table(const Comparison& comparison) {
  TextTable table({"<mode", "<calls timed"});
  std::set<std::string_view> listed;
  for (const ComparedRow& row : comparison.rows) {
    if (!row.measured || !listed.insert(name(row.choice.mode)).second) continue;
    table.add(
        {std::string(name(row.choice.mode)), calls_made(row.choice.mode, comparison.waiting)});
  }
  return listed.empty() ? "" : "\n\n" + table.text();
}

}  // namespace

std::string comparison_text(const Config& config, const Comparison& comparison) {
  const mpi::Hosts& hosts = comparison.hosts;
  std::vector<std::string> titles{"<mode", "<tiles", "halo", "<packing"};
  const bool with_corners =
      comparison.names_corners || comparison.first_measured([](const auto& row) {
        return row.choice.corners == Corners::phases;
      });
  if (with_corners) titles.emplace_back("<corners");
  titles.emplace_back("bytes");
  if (hosts.several()) titles.emplace_back("off-node");
  titles.insert(titles.end(), {"<result", "place", "<over best", "us/" + comparison.iteration_noun,
                               "us/bare exchange", "with waits", "pack", "wait", "compute",
                               "imbalance", "<bits"});
  TextTable table(titles);
  for (const ComparedRow& row : comparison.rows)
    table.add(compared_cells(row, with_corners, hosts.several()));

  std::string heading = fmt::format(
      "{}: {} on {}, {}", config.file.string(), grid_text(config),
      counted(comparison.rows.front().choice.decomposition.ranks(), "rank"), work_line(comparison));
  if (hosts.several()) heading += "\nThe hosts are " + hosts_text(hosts.names) + ".";
  if (const double latency = config.exchange.options.latency.seconds; latency > 0) {
    heading += "\nThe latency is " + latency_text(latency) + ".";
  }
  if (const auto limit = config.exchange.options.eager_limit)
    heading += "\nThe eager limit is " + eager_limit_text(*limit) + ".";
  return fmt::format("{}\n\n{}\n\n{}{}", heading, table.text(), comparison_legend(comparison),
                     calls_table(comparison));
}

}  // namespace halolab::app
