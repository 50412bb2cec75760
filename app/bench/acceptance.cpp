#include "bench/acceptance.hpp"

#include <algorithm>
#include <cmath>

#include "job/text.hpp"

namespace halolab::bench {
namespace {

// The intervals of two equal rows lie apart about once in 500, which hundreds of rows would soon
// meet, so the ends that face each other are stretched. In simulation, the fifth root keeps the
// chance of any false alarm among all rows at about that of one row alone.
double stretch_for(int rows) { return std::pow(rows, 1.0 / 5); }

double least_ratio(const Estimate& now, const Estimate& before, double stretch) {
  const double fastest_now =
      now.median * std::pow(now.low / now.median, stretch);  // stays positive
  const double slowest_before = before.median + stretch * (before.high - before.median);
  return fastest_now / slowest_before;
}

}  // namespace

RowTimes times_of(const Findings& findings) {
  RowTimes times;
  for_each_point(findings, [&](const Table& table, const Series& series, const Point& point) {
    times[name_of(table, series, point)] = point.seconds.slowest;
  });
  return times;
}

void Acceptance::confirm_by(const Acceptance& other_run) {
  std::erase_if(too_slow, [&](const SlowRow& row) {
    return std::none_of(other_run.too_slow.begin(), other_run.too_slow.end(),
                        [&](const SlowRow& other) { return other.name == row.name; });
  });
}

std::string Acceptance::text() const {
  const std::string claim = fmt::format(
      "{} {}, beyond doubt, more than {} times as long as in the baseline",
      app::counted(judged, "judged row"), too_slow.size() > 1 ? "take" : "takes", max_ratio);
  if (too_slow.empty()) return fmt::format("None of {}.", claim);
  std::vector<std::string> rows;
  for (const SlowRow& row : too_slow)
    rows.push_back(fmt::format("\n  {}: {:.2f} times", row.name, row.ratio));
  return fmt::format("{} of {}:{}", rows.size(), claim,
                     app::abridged(rows, 5, "", "\n  and {} more, which a --json report names"));
}

Json Acceptance::report() const {
  Json rows = Json::array();
  for (const SlowRow& row : too_slow) rows.push_back({{"name", row.name}, {"ratio", row.ratio}});
  return {{"max_ratio", max_ratio}, {"compared", compared}, {"judged", judged}, {"too_slow", rows}};
}

Acceptance judge(const RowTimes& times, const RowTimes& baseline, double max_ratio) {
  Acceptance acceptance{max_ratio};
  std::vector<std::string> judged;
  for (const auto& [row, now] : times) {
    if (!baseline.contains(row)) continue;
    ++acceptance.compared;
    if (std::min(now.samples, baseline.at(row).samples) >= fewest_trusted_samples) {
      judged.push_back(row);
    }
  }
  acceptance.judged = static_cast<int>(judged.size());
  for (const std::string& row : judged) {
    const Estimate& now = times.at(row);
    const Estimate& before = baseline.at(row);
    if (least_ratio(now, before, stretch_for(acceptance.judged)) > max_ratio) {
      acceptance.too_slow.push_back({row, now.median / before.median});
    }
  }
  std::stable_sort(acceptance.too_slow.begin(), acceptance.too_slow.end(),
                   [](const SlowRow& a, const SlowRow& b) { return a.ratio > b.ratio; });
  return acceptance;
}

}  // namespace halolab::bench
