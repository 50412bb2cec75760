#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "compare_output.hpp"
#include "deadlock_report.hpp"
#include "halolab/exchange/describe.hpp"
#include "text.hpp"

namespace halolab::app {
namespace {

std::string microseconds_text(const Estimate& seconds) {
  const Estimate us = seconds.times(1e6);
  const int decimals = us.median < 10 ? 2 : (us.median < 100 ? 1 : 0);
  return fmt::format("{0:.{3}f} [{1:.{3}f}, {2:.{3}f}]{4}", us.median, us.low, us.high, decimals,
                     us.noisy() ? '?' : ' ');
}

std::vector<std::string> compared_cells(const ComparedRow& row) {
  std::vector<std::string> cells{std::string(name(row.mode)), tiles_text(row.decomposition),
                                 fmt::to_string(row.largest_message)};
  if (!row.measured) {
    cells.insert(cells.end(), {"deadlock", cycle_line(row.deadlock)});
    return cells;
  }
  const Measurement& measured = *row.measured;
  const auto percent = [](double share) { return fmt::format("{:.0f}%", 100 * share); };
  cells.insert(cells.end(),
               {row.needs_buffering ? "buffered" : "ok", microseconds_text(measured.per_exchange),
                microseconds_text(measured.per_iteration), percent(measured.shares.pack),
                percent(measured.shares.wait), percent(measured.shares.compute),
                fmt::format("{:.2f}", measured.imbalance),
                measured.ratio ? fmt::format("{:.2f}", *measured.ratio) : "-",
                fmt::to_string(measured.place), measured.same_bits ? "same" : "DIFFER"});
  return cells;
}

std::string work_line(const Comparison& comparison, int repeats) {
  for (const ComparedRow& row : comparison.rows) {
    if (!row.measured) continue;
    return fmt::format("{} of {} of {} ({}), wait = {}", counted(repeats, "repeat"),
                       counted(row.measured->iterations, "iteration"), name(comparison.method),
                       name(row.measured->status), name(comparison.waiting));
  }
  return "no mode completed";
}

std::string comparison_legend(const Comparison& comparison) {
  const auto any_measured = [&](const auto& holds) {
    return std::any_of(comparison.rows.begin(), comparison.rows.end(),
                       [&](const ComparedRow& row) { return row.measured && holds(row); });
  };
  std::string text =
      "Times are the slowest rank's: median [95% interval]. bytes: of the largest message.\n"
      "ratio: to nonblocking. Rows whose intervals overlap share a place.";
  if (any_measured([](const ComparedRow& row) {
        return row.measured->per_iteration.noisy() || row.measured->per_exchange.noisy();
      })) {
    text += "\n?: too noisy to trust; use more --repeats or --iterations.";
  }
  if (any_measured([](const ComparedRow& row) { return row.needs_buffering; })) {
    text += "\nbuffered: completed only because MPI buffered the messages; larger ones hang.";
  }
  return text;
}

std::string calls_table(const Comparison& comparison) {
  TextTable table({"<mode", "<calls timed"});
  std::set<Mode> listed;
  for (const ComparedRow& row : comparison.rows) {
    if (!row.measured || !listed.insert(row.mode).second) continue;
    table.add({std::string(name(row.mode)), calls_made(row.mode, comparison.waiting)});
  }
  return listed.empty() ? "" : "\n\n" + table.text();
}

}  // namespace

std::string comparison_text(const Config& config, const Comparison& comparison, int repeats) {
  TextTable table({"<mode", "<tiles", "bytes", "<verdict", "us an exchange ", "us an iteration ",
                   "pack", "wait", "compute", "imbalance", "ratio", "place", "<bits"});
  for (const ComparedRow& row : comparison.rows) table.add(compared_cells(row));
  return fmt::format("{}: {}x{} cells on {}, {}\n\n{}\n\n{}{}", config.file.string(),
                     config.grid.x.cells, config.grid.y.cells,
                     counted(comparison.rows.front().decomposition.ranks(), "rank"),
                     work_line(comparison, repeats), table.text(), comparison_legend(comparison),
                     calls_table(comparison));
}

}  // namespace halolab::app
