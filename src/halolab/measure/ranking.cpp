#include "halolab/measure/ranking.hpp"

#include <algorithm>
#include <utility>

namespace halolab {
namespace {

template <class Combine>
std::vector<double> in_common_rounds(const Rounds& a, const Rounds& b, const Combine& combine) {
  std::vector<double> values;
  for (std::size_t round = 0; round < std::min(a.size(), b.size()); ++round) {
    if (a[round] && b[round]) values.push_back(combine(*a[round], *b[round]));
  }
  return values;
}

// The margin also keeps chance from telling equals apart, among the many pairs of a large table.
bool lies_above(const Estimate& ratio, double limit) {
  constexpr double margin = 1.02;
  constexpr int fewest_rounds = 3;
  constexpr double margin_of_few_rounds = 1.5;
  if (ratio.samples >= fewest_trusted_samples) return ratio.low > margin * limit;
  return ratio.samples >= fewest_rounds && ratio.low > margin_of_few_rounds * limit;
}

// Noise only adds time, so a contender is judged by its best round, and the leader by its bad ones.
// Losing each round is not enough: in a burst of noise, even the best may lose six to the luckiest.
bool is_far_behind(const Rounds& own, const Rounds& leader) {
  constexpr double margin = 1.05;
  const auto times_of = [](const Rounds& a, const Rounds& b) {
    return in_common_rounds(a, b, [](double time, double) { return time; });
  };
  const std::vector<double> times = times_of(own, leader);
  return std::ssize(times) >= fewest_trusted_samples &&
         *std::min_element(times.begin(), times.end()) >
             margin * estimate_median(times_of(leader, own)).high;
}

std::vector<bool> who_sits_out(const std::vector<Entrant>& entrants,
                               const std::vector<Rounds>& times) {
  std::vector<Rounds> eligible;
  for (std::size_t n = 0; n < entrants.size(); ++n) {
    if (entrants[n].may_win) eligible.push_back(times[n]);
  }
  std::vector<bool> sits_out(entrants.size());
  if (eligible.empty()) return sits_out;
  const Rounds& leader = eligible[fastest_of(eligible)];
  for (std::size_t n = 0; n < entrants.size(); ++n)
    sits_out[n] = !entrants[n].never_sits_out && is_far_behind(times[n], leader);
  return sits_out;
}

}  // namespace

Estimate paired_ratio(const Rounds& a, const Rounds& b) {
  return estimate_median(in_common_rounds(a, b, std::divides<>()));
}

Estimate paired_difference(const Rounds& a, const Rounds& b) {
  return estimate_median(in_common_rounds(a, b, std::minus<>()));
}

bool surely_slower(const Estimate& ratio) { return lies_above(ratio, 1.0); }

// Paired ratios need not be transitive, so the fastest is the one whose worst defeat is mildest.
std::size_t fastest_of(const std::vector<Rounds>& contenders) {
  std::vector<double> worst_defeats;
  for (const Rounds& own : contenders) {
    double& worst = worst_defeats.emplace_back();
    for (const Rounds& other : contenders) {
      if (&other != &own) worst = std::max(worst, paired_ratio(own, other).median);
    }
  }
  return std::min_element(worst_defeats.begin(), worst_defeats.end()) - worst_defeats.begin();
}

std::vector<int> places_of(const std::vector<Estimate>& ratios) {
  std::vector<int> places;
  for (const Estimate& own : ratios) {
    const auto beats_it = [&](const Estimate& other) { return lies_above(own, other.high); };
    places.push_back(1 + static_cast<int>(std::count_if(ratios.begin(), ratios.end(), beats_it)));
  }
  return places;
}

std::vector<Rounds> race(const std::vector<Entrant>& entrants, int rounds,
                         const TimeEntrant& time) {
  // It is late enough to outlast a long burst of noise, and leaves rounds in which to recover.
  const int second_chance = 2 * rounds / 3;
  std::vector<Rounds> times(entrants.size());
  for (int round = 0; round <= rounds; ++round) {
    const std::vector<bool> sits_out = who_sits_out(entrants, times);
    for (std::size_t turn = 0; turn < entrants.size(); ++turn) {
      const std::size_t n = round % 2 == 0 ? turn : entrants.size() - 1 - turn;
      const auto seconds = !sits_out[n] || round == second_chance ? time(n, round) : std::nullopt;
      if (round > 0) times[n].push_back(seconds);
    }
  }
  return times;
}

}  // namespace halolab
