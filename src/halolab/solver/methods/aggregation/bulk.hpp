#pragma once

#include "halolab/mesh/along.hpp"

namespace halolab::aggregation {

// The size and shape of an aggregate, or of a group of unknowns that is on its way to be one.
struct Bulk {
  // Lanes are the two columns and the two rows of its block, as bits.
  static constexpr int both_columns = 0b0011;
  static constexpr int both_rows = 0b1100;
  static constexpr int all_lanes = both_columns | both_rows;
  static int lanes_of_cell(int i, int j) { return 1 << (i & 1) | 4 << (j & 1); }

  double diagonal;  // the sum of its children's
  int lanes;        // in which they lie

  // Unknowns of one cell lie side by side too, but in a direction that is no longer known.
  void join(const Bulk& other) {
    const int common = lanes & other.lanes;
    const bool may_share_a_cell = (common & both_columns) != 0 && (common & both_rows) != 0;
    diagonal += other.diagonal;
    lanes = may_share_a_cell ? all_lanes : lanes | other.lanes;
  }

  // It is proportional to what a flow meets on its way through. Children in one column have no link
  // along x among them, and so none to resist a flow that way.
  double resistance(Along along) const {
    const int both = along == Along::x ? both_columns : both_rows;
    return ((lanes & both) == both ? 1.0 : 0.0) / diagonal;
  }
};

}  // namespace halolab::aggregation
