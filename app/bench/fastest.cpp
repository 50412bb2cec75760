#include "bench/fastest.hpp"

#include <algorithm>

#include "halolab/io/timing_json.hpp"

namespace halolab::bench {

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

  const Point& point = best->points.at(column);
  Json row = best->labels;
  row[table.x_key] = point.x;
  row.update(point.figures);
  row["seconds"] = point.seconds;
  row["tied"] = std::count_if(ways.begin(), ways.end(), ties);
  return row;
}

}  // namespace halolab::bench
