#pragma once

#include <string>
#include <vector>

#include "halolab/solver/assembly/outer_faces.hpp"

namespace halolab {

// A cell beside a wall, whether or not anything can flow between them.
struct WallCell {
  int i;
  int j;
  Side edge;
  int along;  // its place among this tile's values for that edge
  int condition;
  Boundary wall;
  int region;  // that holds the cell, or 0

  double value_in(const WallValues& values) const {
    return values[edge].empty() ? 0.0 : values[edge][along];
  }
};

// All that a problem imposes on its borders, in one numbering: the sides, their parts, the regions.
class Conditions {
 public:
  // Collective.
  Conditions(const Level& level, const Equation& equation, const OuterFaces& faces);

  int count() const { return static_cast<int>(names_.size()); }
  int of_region(int region) const { return first_region_ + region - 1; }
  int of_face(const OuterFace& face, Side edge) const;
  const std::string& name_of(int condition) const { return names_[condition]; }

  // Whether it holds some free cell's u, on any rank.
  bool holds_a_cell(int condition) const { return holds_a_cell_[condition] != 0; }
  const std::vector<WallCell>& wall_cells() const { return wall_cells_; }  // of this tile

 private:
  void list_wall_cells(const Level& level, const Equation& equation, Side edge,
                       const HostCoefficient& region);

  int first_region_;
  std::vector<std::string> names_;
  std::vector<int> holds_a_cell_;
  std::vector<WallCell> wall_cells_;
};

}  // namespace halolab
