#pragma once

#include <array>
#include <vector>

#include "halolab/mesh/grid.hpp"
#include "halolab/mesh/side.hpp"

namespace halolab {

enum class BoundaryType {
  dirichlet,  // u = value
  neumann,    // k du/dn = value
  robin,      // k du/dn + alpha u = value
  periodic,
};

constexpr auto names(BoundaryType) {
  return std::array{"dirichlet", "neumann", "robin", "periodic"};
}

struct Boundary {
  BoundaryType type = BoundaryType::dirichlet;
  double alpha = 0.0;

  // Whether the side fixes the datum of u.
  constexpr bool anchors() const {
    return type == BoundaryType::dirichlet || type == BoundaryType::robin;
  }

  // How much the flux k du/dn through a wall falls as u rises, half a cell of size h inside it.
  constexpr double conductance(double k, double h) const {
    if (type == BoundaryType::dirichlet) return 2 * k / h;
    return type == BoundaryType::robin ? alpha / (1 + alpha * h / (2 * k)) : 0.0;
  }
};

using Boundaries = PerEdge<Boundary>;

// Boundary values at the faces of this rank's tile, in order along each edge. An edge that is
// empty has zeros; one that is not on a side of the grid is ignored.
using WallValues = PerEdge<std::vector<double>>;

constexpr bool periodic_x(const Boundaries& sides) {
  return sides[Side::left].type == BoundaryType::periodic;
}
constexpr bool periodic_y(const Boundaries& sides) {
  return sides[Side::bottom].type == BoundaryType::periodic;
}

}  // namespace halolab
