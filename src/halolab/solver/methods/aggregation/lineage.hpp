#pragma once

#include <vector>

#include "halolab/solver/methods/aggregation/grouping.hpp"

namespace halolab::aggregation {

// Sets of a block's four cells are bits, with x fastest.
inline constexpr int all_children = 0b1111;
inline constexpr int red_children = 0b1001;

// Where the unknowns of some coarse cells lie in a level's vectors.
struct Home {
  Numbering numbering;
  int first;
};

// A further unknown whose children are cells of the finest level, and so all lie in its block.
struct Splinter {
  int i;
  int j;
  int unknown;
  int children;  // as bits
};

// A child on a coarse level, unless it is its cell's first unknown and has joined its block's.
struct Stray {
  int child;
  int parent;
};

// Which unknowns are whose children, in a form for loops that vectorise.
struct Lineage {
  // `all_homes` must cover the grouping's blocks, and begin with the next level's own tile.
  Lineage(const HostGraph& level, const Grouping& grouping, std::vector<Home> all_homes,
          bool is_finest);

  std::vector<Home> homes;
  Box blocks;
  CellTable<int> children_of_firsts;
  std::vector<Splinter> splinters;  // row by row
  std::vector<Stray> strays;        // by parent, and in the same order on any decomposition
};

}  // namespace halolab::aggregation
