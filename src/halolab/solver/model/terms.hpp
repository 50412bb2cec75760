#pragma once

#include <array>
#include <string>
#include <vector>

#include "halolab/solver/model/boundary.hpp"

// The parts of a problem that the library's users and the input file share.
namespace halolab {

// Of each: regions, parts of sides, and point sources.
inline constexpr int most_features = 1000;

// In axisymmetric coordinates x is the radius, and flows are those of the whole revolution. In
// spherical ones x is the longitude and y the latitude, in degrees.
enum class Coordinates { planar, axisymmetric, spherical };

constexpr auto names(Coordinates) { return std::array{"planar", "axisymmetric", "spherical"}; }

// How the k of a face follows from those of its two cells.
enum class FaceMean { harmonic, arithmetic };

constexpr auto names(FaceMean) { return std::array{"harmonic", "arithmetic"}; }

// What becomes of a source that does not add up to zero where nothing holds u.
enum class RemoveMean {
  automatic,  // a singular problem loses its mean, and a pocket only what rounding explains
  always,
  never,  // any imbalance beyond rounding is refused
};

// Where a region's value stands: on the faces of its cells, or in ordinary cells of known u.
enum class HeldAt { faces, centres };

constexpr auto names(HeldAt) { return std::array{"faces", "centres"}; }

// One face of a wall whose condition changes along it.
struct WallFace {
  Boundary condition;  // not periodic. A Robin face whose alpha is 0 is a Neumann face
  int part = 0;        // from 1, to be told the flow through that part; 0 for none
};

// A source of known strength, which the cells that touch the point share: equally, or at a pole
// by their angles.
struct PointSource {
  double x = 0.0;
  double y = 0.0;
  double strength = 0.0;
  std::string name{};  // what an error message calls it
};

// Where the source goes. `outflow`, `regions` and `reaction_total` add up to its integral.
struct Flows {
  PerEdge<double> outflow;      // through each whole side, its parts included
  std::vector<double> parts;    // that of part n is at n - 1
  std::vector<double> regions;  // likewise
  double reaction_total = 0.0;  // the integral of c u
};

}  // namespace halolab
