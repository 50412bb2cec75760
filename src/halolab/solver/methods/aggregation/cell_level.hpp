#pragma once

#include <memory>

#include "halolab/solver/level/level.hpp"
#include "halolab/solver/methods/aggregation/graph_level.hpp"

namespace halolab::aggregation {

// The finest level's part in a cycle on A z = r. The fields must outlive the loops.
class CellLevel {
 public:
  // Collective.
  explicit CellLevel(Level& level);

  Loop half_sweep_from_zero(const Field& z, const Field& r) const;  // of the red cells
  Loop half_sweep(Colour colour, const Field& z, const Field& r) const;
  Loop prolongation_from(const GraphLevel& below, const Field& z) const;

  // The loop takes the blocks that lie wholly in the tile, and the second call the others.
  Loop restriction_to(const GraphLevel& below, const Field& z, const Field& r) const;
  void restrict_parted_blocks(const GraphLevel& below, const Field& z, const Field& r) const;

  // For sums over pockets, as in a GraphLevel. A hole is a pocket of one cell.
  void restrict_values(const GraphLevel& below, const Field& values) const;
  void keep_values_of_holes(const Field& values, const Field& kept) const;

 private:
  template <class Term>
  void restrict_from_rims(const GraphLevel& below, const Term& term) const;

  Level& level_;
  VaryingStencils a_;
  Relaxation relaxation_;
  Box whole_blocks_;
  // Only if tiles part blocks. Most of the field is never touched.
  Field rims_;
  std::unique_ptr<FieldExchanger> with_corners_;
};

}  // namespace halolab::aggregation
