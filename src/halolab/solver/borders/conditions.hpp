#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halolab/solver/assembly/walls.hpp"

// With holes or regions, a condition can lose its effect without a trace in the answer. The checks
// here find such cases. They are collective, and need walls that have the forcing's values.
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

// A cell of a region, and the other region that lies to its right or above it.
struct RegionBorder {
  int i;
  int j;
  Side side;
  int region;
  int neighbour;
};

// Calls `body(i, j, region)` on the host.
template <class Body>
void for_each_region_cell(const Box& tile, const HostCoefficient& region, const Body& body) {
  visit_cells(tile, [&](int i, int j) {
    if (region(i, j) != 0) body(i, j, static_cast<int>(region(i, j)));
  });
}

// All that a problem imposes on its borders, in one numbering: the sides, their parts, the regions.
struct Conditions {
  // Collective.
  Conditions(const Level& level, const Equation& equation, const OuterFaces& faces);

  int count() const { return static_cast<int>(names.size()); }
  int of_region(int number) const { return first_region + number - 1; }
  int of_face(const OuterFace& face, Side edge) const;

  // What a condition does to the u of free cells. The ranks take the greatest.
  enum Hold : int { none, only_meant, holds };

  int first_region;
  std::vector<std::string> names;
  std::vector<int> hold;
  bool has_regions;
  std::vector<HeldAt> held_at;
  std::vector<WallCell> wall_cells;  // of this tile
  std::vector<RegionBorder> region_borders;
};

// Holes and regions may keep a condition from every free cell. Throws if a wall was to bring a
// flow, and returns a warning that names the walls and regions that were to hold u.
std::optional<std::string> check_reach(const Level& level, const Conditions& conditions,
                                       const Walls& walls, const WallValues& values);

// No flow is counted where a region touches another, or a Dirichlet wall, so a jump of u there is a
// short circuit that the answer would hide. Throws for a jump between two regions of constant
// values, and returns a warning for any other.
std::optional<std::string> check_contacts(const Level& level, const Conditions& conditions,
                                          const Walls& walls, const Forcing& forcing);

}  // namespace halolab
