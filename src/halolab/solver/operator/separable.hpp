#pragma once

#include <utility>
#include <vector>

#include "halolab/mesh/along.hpp"
#include "halolab/solver/model/boundary.hpp"

namespace halolab {

// A value for each of some lines, by their numbers in the grid.
struct ByLine {
  Range lines{};
  std::vector<double> values = std::vector<double>(lines.size());

  double& operator[](int line) { return values[line - lines.begin]; }
  double operator[](int line) const { return values[line - lines.begin]; }
};

// An operator that does not vary along one direction, by what it has on each line that a rank works
// on. Within a line, it is a multiple of the second difference.
struct SeparableOperator {
  Along along;
  int line_length;
  int lines;               // of the grid
  BoundaryType lower_end;  // of every line
  BoundaryType upper_end;
  ByLine within;   // the coupling of two neighbours in the line
  ByLine between;  // to the line before, or to a wall. It has one more, for the end
  ByLine sink;
  bool is_ring;  // whether the last line is the one before the first

  // What a line is tied to, besides the next one. A wall counts as a sink.
  struct Ties {
    double link_below;
    double sink;
    double within;
  };
  Ties ties_of(int line) const {
    Ties ties{between[line], sink[line], within[line]};
    if (is_ring) return ties;
    if (line == 0) ties.sink += std::exchange(ties.link_below, 0.0);
    if (line == lines - 1) ties.sink += between[lines];
    return ties;
  }
  // The coupling through a face of a line, over that within the line.
  double share_of_face(int face) const {
    if (lower_end == BoundaryType::periodic) return line_length > 1 ? 1.0 : 0.0;
    if (face > 0 && face < line_length) return 1.0;
    return (face <= 0 ? lower_end : upper_end) == BoundaryType::dirichlet ? 2.0 : 0.0;
  }
};

}  // namespace halolab
