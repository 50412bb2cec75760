#pragma once

#include <vector>

#include "halolab/solver/methods/aggregation/grouping.hpp"

namespace halolab::aggregation {

// Merges across blocks. A cluster that straddles two blocks has an aggregate in each, and would
// keep both until the blocks merge, which can take many levels. So an aggregate that shares its
// block may move to an adjacent one, and join another there. One that has a block to itself stays,
// which keeps regular parts regular. One of these serves a thread for many patches.
class Crossing {
 public:
  Crossing(const HostGraph& level, double least_strength, Grouping& grouping)
      : level_(level), least_strength_(least_strength), grouping_(grouping) {}

  // For a patch whose blocks have been matched. True if any aggregate has moved.
  bool merge_within(const Box& patch);

 private:
  struct Group {
    int i;  // of its block
    int j;
    Box span;  // the blocks of its children
    Bulk bulk;
    int into;  // itself, unless it has moved
    int member;
    int children = 0;  // counted only where it shares its block, and before any move
  };
  struct Candidate {
    int first;
    int second;
    double coupling;
    double strength = 0.0;
  };

  int& first_group_of(int i, int j) {
    return first_groups_[(j - patch_.y.begin) * patch_.x.size() + i - patch_.x.begin];
  }
  int group_of(int i, int j, int code) {
    return first_group_of(i, j) + Membership::of(code).member;
  }
  int root_of(int group) const;
  // Zero if it is too weak for a merge.
  double strength_between(int first, int second, double coupling) const;
  // Of those children of a block that have joined an aggregate.
  template <class Visit>
  void visit_memberships(int block_i, int block_j, const Visit& visit) const;
  void list_groups();
  void find_candidates(int block_i, int block_j);
  bool can_move(const Group& group, const Group& to) const;
  bool merge(const Candidate& candidate);
  void record_moves();
  void readdress_children(int block_i, int block_j);

  const HostGraph& level_;
  double least_strength_;
  Grouping& grouping_;
  Box patch_;
  std::vector<int> first_groups_;  // by block, and one more
  std::vector<Group> groups_;
  std::vector<Candidate> candidates_;
};

}  // namespace halolab::aggregation
