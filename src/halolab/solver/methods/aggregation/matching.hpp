#pragma once

#include <span>
#include <vector>

#include "halolab/solver/methods/aggregation/bulk.hpp"

namespace halolab::aggregation {

// Stands for the aggregate of an unknown that joins none.
inline constexpr int no_aggregate = -1;

// Of a link between groups whose diagonals add up to D1 and D2, given as 1 / D. It is the
// reciprocal of Notay's quality measure, which bounds the condition number of a two-grid method.
inline double strength(double coupling, double first_inverse, double second_inverse) {
  return coupling * (first_inverse + second_inverse);
}

// Pairwise aggregation within one block: groups merge in pairs, the most strongly linked first,
// until no link is strong enough. One of these serves a thread for many blocks.
class Matching {
 public:
  Matching(double least_strength, bool has_inner_sinks)
      : least_strength_(least_strength), has_inner_sinks_(has_inner_sinks) {}

  double least_strength() const { return least_strength_; }

  // The block's unknowns count from zero. Each adds all of its own links.
  static constexpr int outside = -1;
  void start();
  int add_unknown(double sink, int lanes) {
    groups_.push_back({.bulk = {sink, lanes}});
    return static_cast<int>(groups_.size()) - 1;
  }
  void add_sink(int unknown, double sink) { groups_[unknown].bulk.diagonal += sink; }
  void add_link(int unknown, int far, double coupling) {
    groups_[unknown].coupled += coupling;
    if (unknown < far && coupling > 0) pairs_.push_back({unknown, far, coupling});
  }

  // Returns the aggregates. The one with the most unknowns comes first.
  std::span<const Bulk> merge();
  int aggregate_of(int unknown) const { return groups_[unknown].aggregate; }

 private:
  struct Group {
    Bulk bulk;  // whose diagonal is only the sink, until the merging begins
    double coupled = 0.0;
    double inverse = 0.0;
    int into = 0;  // itself, until it has merged
    int aggregate = 0;
    int size = 1;
    bool taken = false;
  };
  struct Pair {
    int first;
    int second;
    double coupling;
    double strength = 0.0;
  };

  void contract_pairs();
  bool merge_strongest_pairs();
  void drop_lone_unknowns_with_sinks();

  double least_strength_;
  bool has_inner_sinks_;
  std::vector<Group> groups_;
  std::vector<Pair> pairs_;
  std::vector<Bulk> aggregates_;
};

}  // namespace halolab::aggregation
