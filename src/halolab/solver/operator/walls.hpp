#pragma once

#include "halolab/field/extent.hpp"
#include "halolab/field/table.hpp"
#include "halolab/solver/iterate.hpp"
#include "halolab/solver/level.hpp"
#include "halolab/solver/operator/material.hpp"

namespace halolab {

// Integrals of the flux -k du/dn through some faces.
struct WallFlow {
  double net = 0.0;
  double gross = 0.0;  // of its magnitude
};

// The boundary values on the finest level: their part of b, and the fluxes that depend on them.
// A wall anchors if it holds u to a level: a Dirichlet wall to its value, a Robin one to
// value / alpha. Whatever returns a number is collective, but for the two accessors.
class Walls {
 public:
  Walls(Level& level, const Material& material);

  // Collective.
  void set_values(const WallValues& values);
  const Extent& anchor_levels() const { return anchor_levels_; }
  bool has_neumann_values() const { return has_neumann_values_; }

  // As add_compensated() does.
  double add_neumann_values(const Field& b, Cells leftovers) const;
  // Adds what flows in through the anchoring walls: where u is zero, or at a given u.
  void add_anchor_values(const Field& b) const;
  void add_anchor_inflow(const Iterate& u, const Field& b) const;
  // Undoes add_anchor_values() to the last bit.
  void remove_anchor_values(const Field& b) const;

  // These need u's halo. `lower` is Side::left for the flux along x, and Side::bottom along y.
  Field flux(const Iterate& u, Side lower) const;
  WallFlow outflow(const Iterate& u, Side edge) const;
  // Through all sides that are not periodic, which needs no halo.
  WallFlow outflow(const Iterate& u) const;

  // By how much that outflow grows if all of u rises by 1.
  double conductance() const;
  // The integral of the magnitude of what add_anchor_values() adds.
  double anchor_value_flow() const;

 private:
  // Calls `use(edge, inflow)` for each edge whose boundary is `wanted`.
  template <class Wanted, class Use>
  void visit(const Wanted& wanted, const Use& use) const;

  Level& level_;
  bool has_holes_;
  PerEdge<Table> values_;
  PerEdge<Field> covered_;  // b along each anchoring wall, before the wall's values were added
  Extent anchor_levels_;
  bool has_neumann_values_ = false;
};

}  // namespace halolab
