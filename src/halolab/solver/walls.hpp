#pragma once

#include "halolab/field/table.hpp"
#include "halolab/solver/level.hpp"

namespace halolab {

// The boundary values on the finest level: their part of b, and the fluxes that depend on them.
class Walls {
 public:
  explicit Walls(Level& level);

  // Collective.
  void set_values(const WallValues& values);
  // Whether any Dirichlet or Robin value, on any rank, differs from zero.
  bool has_anchor_values() const { return has_anchor_values_; }

  void add_neumann_values(const Field& b) const { add_values(b, /*anchors=*/false); }
  void add_anchor_values(const Field& b) const { add_values(b, /*anchors=*/true); }

  // These need u's halo. `lower` is Side::left for the flux along x, and Side::bottom along y.
  Field flux(const Field& u, Side lower) const;
  double outflow(const Field& u, Side edge) const;

 private:
  void add_values(const Field& b, bool anchors) const;

  Level& level_;
  PerEdge<Table> values_;
  bool has_anchor_values_ = false;
};

}  // namespace halolab
