#include <algorithm>

#include "bench/bench.hpp"
#include "halolab/io/timing_json.hpp"

namespace halolab::bench {
namespace {

Json row_of(const Table& table, const Series& series, const Point& point) {
  Json row = series.labels;
  row[table.x_key] = point.x;
  row.update(point.figures);
  row["seconds"] = point.seconds;
  return row;
}

}  // namespace

Json fastest_exchange(const Table& table, std::size_t column) {
  std::vector<const Series*> ways;
  for (const Series& series : table.series) {
    if (series.labels.at("mode") != "bare") ways.push_back(&series);
  }
  const auto time_of = [&](const Series* way) { return way->points.at(column).seconds.slowest; };
  const Series* best = *std::min_element(
      ways.begin(), ways.end(),
      [&](const auto* a, const auto* b) { return time_of(a).median < time_of(b).median; });
  const auto ties = [&](const Series* way) {
    return way != best &&
           (time_of(way).samples < fewest_trusted_samples || time_of(way).overlaps(time_of(best)));
  };

  Json row = row_of(table, *best, best->points.at(column));
  row["tied"] = std::count_if(ways.begin(), ways.end(), ties);
  return row;
}

Json report_of(const Findings& findings) {
  Json report = findings.keys;
  for_each_point(findings, [&](const Table& table, const Series& series, const Point& point) {
    Json row{{"name", name_of(table, series, point)}};
    row.update(row_of(table, series, point));
    if (point.baseline_ratio) row["baseline_ratio"] = *point.baseline_ratio;
    report[table.report_key].push_back(row);
  });
  return report;
}

}  // namespace halolab::bench
