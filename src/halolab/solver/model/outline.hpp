#pragma once

#include <algorithm>
#include <optional>

#include "halolab/solver/model/terms.hpp"

namespace halolab {

struct NumberOrField {
  double number = 0.0;
  bool is_field = false;
};

// All that is known of an equation before a cell of it is read. The method, the halo and the
// memory follow from it.
struct Outline {
  Grid grid;
  Boundaries boundaries;
  NumberOrField k;
  std::optional<NumberOrField> k_y{};
  NumberOrField c;
  FaceMean face_mean;
  Coordinates coordinates;
  RemoveMean remove_mean;
  bool has_regions;
  PerEdge<bool> goes_by_face{};  // whether the condition changes along that side

  bool is_isotropic() const {
    return !k_y || (!k.is_field && !k_y->is_field && k.number == k_y->number);
  }
  bool has_faces() const {
    return std::any_of(edges.begin(), edges.end(), [&](Side side) { return goes_by_face[side]; });
  }
};

// All that the choice of a method may depend on, besides the options.
enum class OperatorKind {
  uniform,  // it has the same couplings in every cell, and one condition along each side
  general,
};

// The one place that decides an operator's kind.
inline OperatorKind classify(const Outline& outline) {
  const bool varies = outline.k.is_field || !outline.is_isotropic() || outline.c.is_field ||
                      outline.coordinates != Coordinates::planar || outline.has_regions ||
                      outline.has_faces();
  return varies ? OperatorKind::general : OperatorKind::uniform;
}

// Whether the left side is the axis of revolution.
inline bool has_symmetry_axis(const Grid& grid, Coordinates coordinates) {
  return coordinates == Coordinates::axisymmetric && grid.x.lower == 0;
}

}  // namespace halolab
