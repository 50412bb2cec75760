#pragma once

#include <array>
#include <vector>

#include "halolab/solver/methods/aggregation/aggregates.hpp"
#include "halolab/solver/methods/aggregation/blocks.hpp"
#include "halolab/solver/operator/stencil.hpp"

namespace halolab::aggregation {

// Groups and adds up the unknowns of one block, for the finest level and the graphs alike.
// `Unknowns` has, for a cell (i, j):
//
//   count(i, j)                   of its unknowns, at least 1
//   first_unknown(i, j)           a Stencil
//   sink(i, j, member)            of a further unknown
//   has_listed_links(i, j)
//   for_each_listed_link(i, j, visit(own member, Link))
//   aggregate_of(i, j, member)    a reference; no_aggregate beyond a wall
template <class Unknowns>
class BlockRules {
 public:
  // Faces that lead out of `domain` are walls.
  BlockRules(const Unknowns& unknowns, const Box& grid, const Box& domain, int block_i, int block_j)
      : unknowns_(unknowns),
        domain_(domain),
        cells_(cells_of({{block_i, block_i + 1}, {block_j, block_j + 1}}).within(grid)) {}

  void match(Matching& matching, std::vector<double>& diagonals) const {
    if (!is_plain() || !match_as_ring(matching.least_strength(), diagonals))
      match_pairwise(matching, diagonals);
  }

  void add_up(Aggregates& aggregates) const {
    if (!is_plain() || !add_up_as_grid(aggregates)) add_up_link_by_link(aggregates);
  }

 private:
  // Four cells, with nothing but a five-point stencil.
  bool is_plain() const {
    const int i = cells_.x.begin;
    const int j = cells_.y.begin;
    const auto plain = [&](int at_i, int at_j) {
      return unknowns_.count(at_i, at_j) == 1 && !unknowns_.has_listed_links(at_i, at_j);
    };
    return cells_.cells() == 4 && plain(i, j) && plain(i + 1, j) && plain(i, j + 1) &&
           plain(i + 1, j + 1);
  }

  std::array<Stencil, 4> four_stencils() const {
    const int i = cells_.x.begin;
    const int j = cells_.y.begin;
    return {unknowns_.first_unknown(i, j), unknowns_.first_unknown(i + 1, j),
            unknowns_.first_unknown(i, j + 1), unknowns_.first_unknown(i + 1, j + 1)};
  }

  // The outcome in most blocks, at a fraction of matching's cost: four unknowns merge into two
  // pairs, along x or along y, and those into one. Close calls are left to matching, which does
  // better.
  bool match_as_ring(double least_strength, std::vector<double>& diagonals) const {
    const auto [a, b, c, d] = four_stencils();
    const std::array own{a.diagonal(), b.diagonal(), c.diagonal(), d.diagonal()};
    const auto joins = [&](double coupling, double first, double second) {
      return strength(coupling, 1 / first, 1 / second) >= 1.5 * least_strength;
    };
    const bool merges = (joins(a.east, own[0], own[1]) && joins(c.east, own[2], own[3]) &&
                         joins(a.north + b.north, own[0] + own[1], own[2] + own[3])) ||
                        (joins(a.north, own[0], own[2]) && joins(b.north, own[1], own[3]) &&
                         joins(a.east + c.east, own[0] + own[2], own[1] + own[3]));
    if (!merges) return false;
    for (int child = 0; child < 4; ++child)
      unknowns_.aggregate_of(cells_.x.begin + child % 2, cells_.y.begin + child / 2, 0) = 0;
    diagonals.push_back((own[0] + own[1]) + (own[2] + own[3]));
    return true;
  }

  // Likewise, where the block and all around it have joined first unknowns.
  bool add_up_as_grid(Aggregates& aggregates) const {
    const int i = cells_.x.begin;
    const int j = cells_.y.begin;
    const auto parent = [&](int right, int up) {
      return unknowns_.aggregate_of(i + right, j + up, 0);
    };
    const auto of_rows = [&](int right) { return parent(right, 0) | parent(right, 1); };
    const auto of_columns = [&](int up) { return parent(0, up) | parent(1, up); };
    if ((of_rows(-1) | of_rows(0) | of_rows(1) | of_rows(2) | of_columns(-1) | of_columns(2)) != 0)
      return false;
    const auto [a, b, c, d] = four_stencils();
    aggregates.set_only({a.west + c.west, b.east + d.east, a.south + b.south, c.north + d.north,
                         (a.sink + b.sink) + (c.sink + d.sink)});
    return true;
  }

  // Calls `on_sink(member, sink)` for each unknown of a cell, and `on_link(member, link)` for each
  // link.
  template <class OnSink, class OnLink>
  void describe(int i, int j, const OnSink& on_sink, const OnLink& on_link) const {
    const Stencil a = unknowns_.first_unknown(i, j);
    on_sink(0, a.sink);
    for (int member = 1; member < unknowns_.count(i, j); ++member)
      on_sink(member, unknowns_.sink(i, j, member));
    const std::array couplings{a.west, a.east, a.south, a.north};
    for (std::size_t face = 0; face < couplings.size(); ++face)
      on_link(0, Link{Aggregate::steps[face], 0, couplings[face]});
    unknowns_.for_each_listed_link(i, j, on_link);
  }

  void match_pairwise(Matching& matching, std::vector<double>& diagonals) const {
    std::array<int, 4> firsts{};  // the numbers of the cells' first unknowns within the block
    const auto first_of = [&](int i, int j) -> int& { return firsts[2 * (j & 1) + (i & 1)]; };
    int count = 0;
    visit_cells(cells_, [&](int i, int j) {
      first_of(i, j) = std::exchange(count, count + unknowns_.count(i, j));
    });

    matching.start(count);
    visit_cells(cells_, [&](int i, int j) {
      const int first = first_of(i, j);
      const auto on_sink = [&](int member, double sink) {
        matching.add_sink(first + member, sink);
      };
      describe(i, j, on_sink, [&](int member, const Link& link) {
        const int far_i = i + link.step.x;
        const int far_j = j + link.step.y;
        if (!domain_.contains(far_i, far_j)) return on_sink(member, link.coupling);
        const bool inside = cells_.contains(far_i, far_j);
        matching.add_link(first + member,
                          inside ? first_of(far_i, far_j) + link.member : Matching::outside,
                          link.coupling);
      });
    });
    matching.merge(diagonals);
    visit_cells(cells_, [&](int i, int j) {
      for (int member = 0; member < unknowns_.count(i, j); ++member)
        unknowns_.aggregate_of(i, j, member) = matching.aggregate_of(first_of(i, j) + member);
    });
  }

  void add_up_link_by_link(Aggregates& aggregates) const {
    visit_cells(cells_, [&](int i, int j) {
      const auto on_sink = [&](int member, double sink) {
        const int parent = unknowns_.aggregate_of(i, j, member);
        if (parent != no_aggregate) aggregates.add_sink(parent, sink);
      };
      describe(i, j, on_sink, [&](int member, const Link& link) {
        const int parent = unknowns_.aggregate_of(i, j, member);
        if (parent == no_aggregate) return;
        const int far_i = i + link.step.x;
        const int far_j = j + link.step.y;
        aggregates.add_link(parent,
                            {cells_.contains(far_i, far_j) ? Offset{} : link.step,
                             unknowns_.aggregate_of(far_i, far_j, link.member), link.coupling});
      });
    });
  }

  const Unknowns& unknowns_;
  Box domain_;
  Box cells_;
};

}  // namespace halolab::aggregation
