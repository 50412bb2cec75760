#include "bench/output.hpp"
#include "halolab/io/timing_json.hpp"

namespace halolab::app {
namespace {

bench::Json bench_row(const bench::Table& table, const bench::Series& series,
                      const bench::Point& point) {
  bench::Json row{{"name", name_of(table, series, point)}};
  row.update(series.labels);
  row[table.x_key] = point.x;
  row.update(point.figures);
  row["seconds"] = point.seconds;
  if (point.baseline_ratio) row["baseline_ratio"] = *point.baseline_ratio;
  return row;
}

}  // namespace

bench::Json bench_report(const bench::Findings& findings) {
  bench::Json report = findings.keys;
  for (const bench::Table& table : findings.tables) {
    for (const bench::Series& series : table.series) {
      for (const bench::Point& point : series.points) {
        report[table.report_key].push_back(bench_row(table, series, point));
      }
    }
  }
  return report;
}

bench::Json acceptance_report(const bench::Acceptance& acceptance) {
  bench::Json too_slow = bench::Json::array();
  for (const bench::SlowRow& row : acceptance.too_slow) {
    too_slow.push_back({{"name", row.name}, {"ratio", row.ratio}});
  }
  return {{"max_ratio", acceptance.max_ratio},
          {"compared", acceptance.compared},
          {"judged", acceptance.judged},
          {"too_slow", too_slow}};
}

}  // namespace halolab::app
