#pragma once

#include <span>
#include <vector>

#include "halolab/solver/methods/aggregation/host_graph.hpp"
#include "halolab/solver/methods/aggregation/matching.hpp"

namespace halolab::aggregation {

// The aggregate that an unknown has joined, as it is on any rank: the step from the unknown's block
// to the aggregate's, which is at most one each way, and the aggregate's number there. As one int,
// it is zero in the usual case, and no_aggregate if there is none.
struct Membership {
  Offset step;
  int member;

  // Two bits each hold a step, whose sign the shifts bring back.
  static Membership of(int code) { return {{code << 30 >> 30, code << 28 >> 30}, code >> 4}; }
  int code() const { return member << 4 | (step.y & 3) << 2 | (step.x & 3); }
};

// What keeps a block from the loops that vectorise, as bits.
struct Quirks {
  static constexpr int not_plain = 1 << 9;  // it is not four cells with five-point stencils
  // An unknown of the block at that step has joined one of its aggregates.
  static constexpr int fed_from(Offset step) { return 1 << (3 * step.y + step.x + 4); }
};

// The aggregates of the blocks that touch a level's tile. Every decision is made within one patch,
// from values that are the same on any decomposition, and so is the result. Tiles of the finest
// level can part a block, which all of its ranks then group alike.
struct Grouping {
  // Groups merge across links of `least_strength` or more.
  Grouping(const HostGraph& level, double least_strength);

  Bulk bulk(int i, int j, int member) const {
    if (member == 0) return {first_diagonals(i, j), first_lanes(i, j)};
    return further_bulks[j - blocks.y.begin][further_from(i, j) + member - 1];
  }
  // Matching has made room for the further ones.
  void set_bulk(int i, int j, int member, const Bulk& bulk) {
    if (member == 0) {
      first_diagonals(i, j) = bulk.diagonal;
      first_lanes(i, j) = bulk.lanes;
    } else {
      further_bulks[j - blocks.y.begin][further_from(i, j) + member - 1] = bulk;
    }
  }

  Box blocks;
  HostArray<int> memberships;  // by unknown; those of ghosts are left to the caller
  CellTable<int> counts;       // of aggregates
  CellTable<int> quirks;
  bool crosses_blocks = false;

  // The bulks of first aggregates are in two tables, for loops that vectorise.
  CellTable<double> first_diagonals;  // infinite in a block without aggregates
  CellTable<int> first_lanes;
  std::vector<std::vector<Bulk>> further_bulks;  // by row
  CellTable<int> further_from;
};

}  // namespace halolab::aggregation
