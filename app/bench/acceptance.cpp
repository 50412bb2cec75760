#include "bench/acceptance.hpp"

#include <algorithm>
#include <cmath>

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

void Acceptance::confirm_by(const Acceptance& other_run) {
  std::erase_if(too_slow, [&](const SlowRow& row) {
    return std::none_of(other_run.too_slow.begin(), other_run.too_slow.end(),
                        [&](const SlowRow& other) { return other.name == row.name; });
  });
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
