#pragma once

#include <cstddef>
#include <vector>

#include "halolab/measure/estimate.hpp"

// Contenders that were timed in rounds. Two times of one round met the same machine, so their ratio
// is free of the drift that makes the times themselves overlap.
namespace halolab {

// One contender's time in each round. One that dropped out has fewer than the others.
using Rounds = std::vector<double>;

// The ratio of `a` to `b`, in the rounds that both ran.
Estimate paired_ratio(const Rounds& a, const Rounds& b);

// Whether such a ratio is above 1 beyond doubt, and by enough to matter.
bool surely_slower(const Estimate& ratio);
// The same, so clearly that it is safe to ask after every round.
bool hopeless(const Estimate& ratio);

// For each contender: 1, plus the number that are surely faster.
std::vector<int> places_of(const std::vector<Rounds>& contenders);

// The index of the fastest among those that ran the most rounds. There must be one.
std::size_t fastest_of(const std::vector<Rounds>& contenders);

}  // namespace halolab
