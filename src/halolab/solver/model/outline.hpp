#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "halolab/solver/model/coordinates.hpp"

namespace halolab {

// Along which directions a field may vary, for all that is known.
struct Variation {
  bool x = true;
  bool y = true;
};

struct NumberOrField {
  double number = 0.0;
  bool is_field = false;
  Variation may_vary{is_field, is_field};
};

inline constexpr const char* closed_layer = "a layer with k = 0";  // as a local feature

// All that is known of an equation apart from its cells' values. The method, the halo and the
// memory follow from it. Once the cells have been surveyed, it knows more of what does not vary.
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
  PerEdge<bool> goes_by_face{};  // whether each face of that side has a condition of its own
  PerEdge<std::optional<Boundary>> common_condition{};  // if they are known to be the same
  std::string local_feature{};  // a region, a part or a hole, if one is known, as messages name it
  PerDirection<std::optional<NumberOrField>> k_on_faces{};  // in place of the cells' means
  double radius = 1.0;                                      // of a sphere

  // The mean width of the cells, as a length.
  double spacing(Along along) const {
    return component(grid, along).spacing() * unit_length(coordinates, radius);
  }
  // The k of one direction, and its key in an input file.
  std::pair<const char*, NumberOrField> k_along(Along along) const {
    if (const auto& on_faces = component(k_on_faces, along))
      return {along == Along::x ? "face_coefficient_x" : "face_coefficient_y", *on_faces};
    if (along == Along::y && k_y) return {"coefficient_y", *k_y};
    return {"coefficient", k};
  }
  std::optional<Boundary> condition_along(Side side) const {
    return goes_by_face[side] ? common_condition[side] : boundaries[side];
  }
  bool is_isotropic() const {
    return !k_y || (!k.is_field && !k_y->is_field && k.number == k_y->number);
  }
  bool has_faces() const {
    return std::any_of(edges.begin(), edges.end(), [&](Side side) { return goes_by_face[side]; });
  }
};

// What the choice among the iterative methods depends on, besides the options.
enum class OperatorKind {
  uniform,  // it has the same couplings in every cell, and one condition along each side
  general,
};

// The one place that decides an operator's kind.
inline OperatorKind classify(const Outline& outline) {
  const bool varies = outline.k.is_field || !outline.is_isotropic() || outline.c.is_field ||
                      outline.coordinates != Coordinates::planar || outline.has_regions ||
                      outline.has_faces() || outline.grid.is_graded() || outline.k_on_faces.x ||
                      outline.k_on_faces.y;
  return varies ? OperatorKind::general : OperatorKind::uniform;
}

}  // namespace halolab
