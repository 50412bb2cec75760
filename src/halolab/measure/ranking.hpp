#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "halolab/measure/estimate.hpp"

// Contenders that are timed in rounds. Two times of one round met the same machine, so their ratio
// is free of the drift that makes the times themselves overlap.
namespace halolab {

// One contender's time in each round, or nothing where it sat out.
using Rounds = std::vector<std::optional<double>>;

// Both are of the rounds that `a` and `b` ran together.
Estimate paired_ratio(const Rounds& a, const Rounds& b);
Estimate paired_difference(const Rounds& a, const Rounds& b);

// Whether such a ratio is above 1 beyond doubt, and by enough to matter.
bool surely_slower(const Estimate& ratio);

// The index of the fastest. There must be one.
std::size_t fastest_of(const std::vector<Rounds>& contenders);

// For each ratio to one common contender: 1, plus the number whose intervals lie clearly below its
// own. So the places can be read off the intervals.
std::vector<int> places_of(const std::vector<Estimate>& ratios);

struct Entrant {
  bool may_win = true;  // only such a one makes others sit out
  bool never_sits_out = false;
};

// Times an entrant once, if it can still run. Round 0 only warms up.
using TimeEntrant = std::function<std::optional<double>(std::size_t entrant, int round)>;

// Every round gives each entrant a turn, forwards and backwards alternately, so that a machine
// whose speed drifts treats them alike. One that is far behind sits out, but for a second chance.
std::vector<Rounds> race(const std::vector<Entrant>& entrants, int rounds, const TimeEntrant& time);

}  // namespace halolab
