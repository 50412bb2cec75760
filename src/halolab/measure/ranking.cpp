#include "halolab/measure/ranking.hpp"

#include <algorithm>
#include <utility>

namespace halolab {
namespace {

// The margin also keeps chance from telling equals apart, among the many pairs of a large table.
bool slower_by(double margin, const Estimate& ratio) {
  constexpr int fewest_rounds = 3;
  constexpr double beyond_any_noise = 1.5;
  if (ratio.samples >= fewest_trusted_samples) return ratio.low > margin;
  return ratio.samples >= fewest_rounds && ratio.low > beyond_any_noise;
}

}  // namespace

Estimate paired_ratio(const Rounds& a, const Rounds& b) {
  std::vector<double> ratios(std::min(a.size(), b.size()));
  for (std::size_t round = 0; round < ratios.size(); ++round) ratios[round] = a[round] / b[round];
  return estimate_median(std::move(ratios));
}

bool surely_slower(const Estimate& ratio) { return slower_by(1.02, ratio); }
bool hopeless(const Estimate& ratio) { return slower_by(1.05, ratio); }

std::vector<int> places_of(const std::vector<Rounds>& contenders) {
  std::vector<int> places;
  for (const Rounds& own : contenders) {
    const auto beats_it = [&](const Rounds& other) {
      return surely_slower(paired_ratio(own, other));
    };
    places.push_back(
        1 + static_cast<int>(std::count_if(contenders.begin(), contenders.end(), beats_it)));
  }
  return places;
}

// Paired ratios need not be transitive, so the fastest is the one whose worst defeat is mildest.
std::size_t fastest_of(const std::vector<Rounds>& contenders) {
  std::vector<std::pair<std::ptrdiff_t, double>> standings;
  for (const Rounds& own : contenders) {
    double worst = 0.0;
    for (const Rounds& other : contenders) {
      if (&other == &own || other.size() < own.size()) continue;
      worst = std::max(worst, paired_ratio(own, other).median);
    }
    standings.emplace_back(-std::ssize(own), worst);
  }
  return std::min_element(standings.begin(), standings.end()) - standings.begin();
}

}  // namespace halolab
