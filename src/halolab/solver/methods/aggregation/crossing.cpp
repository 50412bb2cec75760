#include "halolab/solver/methods/aggregation/crossing.hpp"

#include <algorithm>
#include <tuple>

namespace halolab::aggregation {
namespace {

// Stretched cells merge in pairs, and two of those in a line have a strength of 0.5, or 0.6 at its
// end. Were they to merge too, the smoother could not keep up, and graded grids would take three
// times the iterations.
constexpr double least_strength_of_pairs = 0.7;

Range hull(const Range& a, const Range& b) {
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

}  // namespace

template <class Visit>
void Crossing::visit_memberships(int block_i, int block_j, const Visit& visit) const {
  visit_cells(cells_of(block_i, block_j).within(level_.tile()), [&](int i, int j) {
    const CellUnknowns children = level_.numbering.unknowns_in(i, j);
    for (int child = 0; child < children.size(); ++child) {
      int& code = grouping_.memberships(children[child]);
      if (code != no_aggregate) visit(code);
    }
  });
}

bool Crossing::merge_within(const Box& patch) {
  bool is_crowded = false;
  visit_cells(patch, [&](int i, int j) { is_crowded |= grouping_.counts(i, j) > 1; });
  if (!is_crowded) return false;

  patch_ = patch;
  list_groups();
  candidates_.clear();
  visit_cells(patch, [&](int i, int j) {
    if (grouping_.counts(i, j) > 1) find_candidates(i, j);
  });
  std::sort(candidates_.begin(), candidates_.end(), [](const Candidate& a, const Candidate& b) {
    return std::tie(b.strength, a.first, a.second) < std::tie(a.strength, b.first, b.second);
  });
  bool has_moved = false;
  for (const Candidate& candidate : candidates_) has_moved |= merge(candidate);
  if (has_moved) record_moves();
  return has_moved;
}

int Crossing::root_of(int group) const {
  while (groups_[group].into != group) group = groups_[group].into;
  return group;
}

double Crossing::strength_between(int first, int second, double coupling) const {
  const Group& a = groups_[first];
  const Group& b = groups_[second];
  const double found = strength(coupling, 1 / a.bulk.diagonal, 1 / b.bulk.diagonal);
  const bool may_be_pairs = a.children > 1 && b.children > 1;
  return found >= (may_be_pairs ? least_strength_of_pairs : least_strength_) ? found : 0.0;
}

void Crossing::list_groups() {
  groups_.clear();
  first_groups_.clear();
  const auto next = [&] { return static_cast<int>(groups_.size()); };
  visit_cells(patch_, [&](int i, int j) {
    first_groups_.push_back(next());
    for (int member = 0; member < grouping_.counts(i, j); ++member) {
      groups_.push_back(
          {i, j, {{i, i + 1}, {j, j + 1}}, grouping_.bulk(i, j, member), next(), member});
    }
    if (grouping_.counts(i, j) == 1) return;
    visit_memberships(i, j, [&](int code) { ++groups_[group_of(i, j, code)].children; });
  });
  first_groups_.push_back(next());
}

[[gnu::flatten]] void Crossing::find_candidates(int block_i, int block_j) {
  const Box near = Box{{block_i, block_i + 1}, {block_j, block_j + 1}}.grown(1).within(patch_);
  const Box near_cells = cells_of(near).within(level_.tile());
  const int first_own = first_group_of(block_i, block_j);
  const int* const memberships = grouping_.memberships.data();
  const auto before = std::ssize(candidates_);
  visit_cells(cells_of(block_i, block_j).within(level_.tile()), [&](int i, int j) {
    level_.visit_links(
        level_.order().site_of(i, j), [&](int own, int far, Offset step, double coupling) {
          if (!near_cells.contains(i + step.x, j + step.y)) return;
          if (memberships[own] == no_aggregate || memberships[far] == no_aggregate) return;
          const int far_i = (i + step.x) >> 1;
          const int far_j = (j + step.y) >> 1;
          const int first_far = first_group_of(far_i, far_j);
          // Of two crowded blocks, the earlier one lists their links.
          if (first_far <= first_own && grouping_.counts(far_i, far_j) > 1) return;
          const int first = first_own + Membership::of(memberships[own]).member;
          const int second = first_far + Membership::of(memberships[far]).member;
          const auto known = std::find_if(
              candidates_.begin() + before, candidates_.end(),
              [&](const Candidate& each) { return each.first == first && each.second == second; });
          if (known == candidates_.end()) return candidates_.push_back({first, second, coupling});
          known->coupling += coupling;
        });
  });
  auto kept = candidates_.begin() + before;
  for (auto each = kept; each != candidates_.end(); ++each) {
    each->strength = strength_between(each->first, each->second, each->coupling);
    *kept = *each;
    kept += each->strength > 0 ? 1 : 0;
  }
  candidates_.erase(kept, candidates_.end());
}

// No child may end up more than a block from its aggregate, which bounds the reach of links.
bool Crossing::can_move(const Group& group, const Group& to) const {
  const Box near = Box{{to.i, to.i + 1}, {to.j, to.j + 1}}.grown(1);
  return grouping_.counts(group.i, group.j) > 1 && group.span.within(near) == group.span;
}

bool Crossing::merge(const Candidate& candidate) {
  int host = root_of(candidate.first);
  int guest = root_of(candidate.second);
  if (host == guest || strength_between(host, guest, candidate.coupling) == 0) return false;
  // First aggregates are the largest, and their links are mostly those of the grid.
  if (groups_[guest].member < groups_[host].member) std::swap(host, guest);
  if (!can_move(groups_[guest], groups_[host])) std::swap(host, guest);
  if (!can_move(groups_[guest], groups_[host])) return false;

  Group& stays = groups_[host];
  Group& moves = groups_[guest];
  // The lanes of two blocks do not compare, and what spans both is seldom thin.
  stays.bulk = {stays.bulk.diagonal + moves.bulk.diagonal, Bulk::all_lanes};
  stays.span = {hull(stays.span.x, moves.span.x), hull(stays.span.y, moves.span.y)};
  moves.into = host;
  return true;
}

void Crossing::record_moves() {
  visit_cells(patch_, [&](int i, int j) { grouping_.counts(i, j) = 0; });
  for (int n = 0; n < std::ssize(groups_); ++n) {
    Group& group = groups_[n];
    if (group.into != n) continue;
    group.member = grouping_.counts(group.i, group.j)++;
    grouping_.set_bulk(group.i, group.j, group.member, group.bulk);
  }
  visit_cells(patch_, [&](int i, int j) {
    const int* const first = &first_group_of(i, j);
    if (grouping_.counts(i, j) < first[1] - first[0]) readdress_children(i, j);
  });
}

void Crossing::readdress_children(int block_i, int block_j) {
  visit_memberships(block_i, block_j, [&](int& code) {
    const Group& root = groups_[root_of(group_of(block_i, block_j, code))];
    const Offset step{root.i - block_i, root.j - block_j};
    code = Membership{step, root.member}.code();
    grouping_.quirks(root.i, root.j) |= Quirks::fed_from({-step.x, -step.y});
  });
}

}  // namespace halolab::aggregation
