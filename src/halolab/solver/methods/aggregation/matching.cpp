#include "halolab/solver/methods/aggregation/matching.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace halolab::aggregation {

void Matching::start() {
  groups_.clear();
  pairs_.clear();
}

std::span<const Bulk> Matching::merge() {
  for (int n = 0; n < std::ssize(groups_); ++n) {
    Group& group = groups_[n];
    // Smoothing alone settles an unknown that its sink dominates, and one without links.
    group.aggregate = 4 * group.coupled > group.bulk.diagonal ? 0 : no_aggregate;
    group.bulk.diagonal += group.coupled;
    group.inverse = 1 / group.bulk.diagonal;
    group.into = n;
  }
  std::erase_if(pairs_, [&](const Pair& pair) {
    return aggregate_of(pair.first) == no_aggregate || aggregate_of(pair.second) == no_aggregate;
  });
  while (merge_strongest_pairs()) contract_pairs();
  if (has_inner_sinks_) drop_lone_unknowns_with_sinks();

  const auto is_root = [&](int n) {
    return aggregate_of(n) != no_aggregate && groups_[n].into == n;
  };
  int largest = no_aggregate;
  for (int n = 0; n < std::ssize(groups_); ++n) {
    if (is_root(n) && (largest == no_aggregate || groups_[n].size > groups_[largest].size))
      largest = n;
  }
  if (largest == no_aggregate) return {};
  aggregates_.assign(1, groups_[largest].bulk);
  for (int n = 0; n < std::ssize(groups_); ++n) {
    Group& group = groups_[n];
    if (group.aggregate == no_aggregate || n == largest) continue;
    group.aggregate = is_root(n) ? static_cast<int>(aggregates_.size()) : aggregate_of(group.into);
    if (is_root(n)) aggregates_.push_back(group.bulk);
  }
  return aggregates_;
}

// A sink weakens all links, so that a reaction can forbid every merge, on level after level. But it
// is itself a link, to ground. Where that one is strong enough, smoothing needs no help.
// Walls alone stall nothing, and there this would cost stretched grids up to a quarter more
// iterations.
void Matching::drop_lone_unknowns_with_sinks() {
  for (int n = 0; n < std::ssize(groups_); ++n) {
    Group& group = groups_[n];
    const double sink = group.bulk.diagonal - group.coupled;
    if (group.into == n && group.size == 1 && strength(sink, group.inverse, 0) >= least_strength_)
      group.aggregate = no_aggregate;
  }
}

bool Matching::merge_strongest_pairs() {
  for (Pair& pair : pairs_) {
    Group& first = groups_[pair.first];
    Group& second = groups_[pair.second];
    pair.strength = strength(pair.coupling, first.inverse, second.inverse);
    first.taken = second.taken = false;
  }
  std::sort(pairs_.begin(), pairs_.end(), [](const Pair& a, const Pair& b) {
    return std::tie(b.strength, a.first, a.second) < std::tie(a.strength, b.first, b.second);
  });
  bool merged = false;
  for (const Pair& pair : pairs_) {
    if (!(pair.strength >= least_strength_)) break;
    Group& first = groups_[pair.first];
    Group& second = groups_[pair.second];
    if (first.taken || second.taken) continue;
    first.bulk.join(second.bulk);
    first.size += second.size;
    first.inverse = 1 / first.bulk.diagonal;
    second.into = pair.first;
    merged = first.taken = second.taken = true;
  }
  return merged;
}

// Links within a group go, and those between the same two groups add up.
void Matching::contract_pairs() {
  for (Pair& pair : pairs_) {
    const int first = groups_[pair.first].into;
    const int second = groups_[pair.second].into;
    pair = {std::min(first, second), std::max(first, second), pair.coupling};
  }
  std::erase_if(pairs_, [](const Pair& pair) { return pair.first == pair.second; });
  const auto ends = [](const Pair& pair) { return std::pair{pair.first, pair.second}; };
  std::sort(pairs_.begin(), pairs_.end(),
            [&](const Pair& a, const Pair& b) { return ends(a) < ends(b); });
  std::size_t kept = 0;
  for (const Pair& pair : pairs_) {
    if (kept > 0 && ends(pairs_[kept - 1]) == ends(pair)) {
      pairs_[kept - 1].coupling += pair.coupling;
    } else {
      pairs_[kept++] = pair;
    }
  }
  pairs_.resize(kept);
}

}  // namespace halolab::aggregation
