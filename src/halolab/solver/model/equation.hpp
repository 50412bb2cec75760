#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "halolab/exchange/options.hpp"
#include "halolab/field/field.hpp"
#include "halolab/field/host_cells.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/solver/model/outline.hpp"

namespace halolab {

// In a field, anything smaller counts as zero: doubles could not hold the flows that it lets pass.
inline constexpr double least_coefficient = 1e-280;

// A coefficient as a kernel reads it.
struct CoefficientAt {
  double number;
  Cells cells;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const {
    return cells.data != nullptr ? cells(i, j) : number;
  }
};

// A number, unless it has a field.
struct Coefficient {
  double number = 0.0;
  std::optional<Field> field{};
  Variation may_vary{};  // of the field

  CoefficientAt at() const { return {number, field ? field->cells() : Cells{}}; }
  bool is_zero() const { return !field && number == 0; }
  NumberOrField outline() const {
    return field ? NumberOrField{number, true, may_vary} : NumberOrField{number};
  }
};

// A coefficient that the host can read within a box.
class HostCoefficient {
 public:
  HostCoefficient() = default;
  HostCoefficient(const Coefficient& coefficient, const Box& box)
      : number_(coefficient.number),
        part_(coefficient.field ? HostCells(*coefficient.field, box) : HostCells{}) {}

  double operator()(int i, int j) const { return CoefficientAt{number_, part_.cells()}(i, j); }

 private:
  double number_ = 0.0;
  HostCells part_;
};

// Calls `visit(i, j)` row by row, on the calling thread.
template <class Visit>
void visit_cells(Box box, Visit visit) {
  for (int j = box.y.begin; j < box.y.end; ++j) {
    for (int i = box.x.begin; i < box.x.end; ++i) visit(i, j);
  }
}

// The left-hand side of -div(K grad u) + c u = f. The solver fills the halos of its fields.
struct Equation {
  Grid grid;
  Boundaries boundaries;
  Coefficient k{1.0};
  std::optional<Coefficient> k_y{};  // for the faces between rows, unless k = 0 closes them
  Coefficient c{0.0};
  FaceMean face_mean = FaceMean::harmonic;
  Coordinates coordinates = Coordinates::planar;
  Coefficient region{0.0};  // the number of each cell's region, from 1, or 0 in a free cell
  int regions = 0;
  std::vector<HeldAt> held_at{};  // of region n at n - 1
  // In place of a side's boundary, on all ranks or none: this tile's faces along that side.
  PerEdge<std::optional<std::vector<WallFace>>> faces{};
  int parts = 0;
  RemoveMean remove_mean = RemoveMean::automatic;
  // What messages call them, if not by their numbers.
  std::vector<std::string> region_names{};
  std::vector<std::string> part_names{};
  double radius = 1.0;  // of a sphere
  // In place of the cells' k: that of each cell's face on a side, which the cell beyond shares. A
  // direction has both of its sides or neither.
  PerEdge<std::optional<Coefficient>> k_on_face{};
  // What survey() found.
  PerEdge<std::optional<Boundary>> common_condition{};
  bool has_closed_lines = false;  // whole rows or columns in which a k is 0

  // Between a cell's centre and its face on that side.
  const Coefficient& k_across(Side edge) const {
    return k_on_face[edge] ? *k_on_face[edge] : offset(edge).y != 0 && k_y ? *k_y : k;
  }
  Coefficient& k_across(Side edge) {
    return const_cast<Coefficient&>(std::as_const(*this).k_across(edge));
  }
  // For each k that some face reads, the first side to have it.
  std::vector<Side> sides_with_own_k() const {
    std::vector<Side> sides;
    for (const Side edge : edges) {
      if (sides.empty() || &k_across(edge) != &k_across(sides.back())) sides.push_back(edge);
    }
    return sides;
  }
  std::optional<NumberOrField> outline_of_faces(Along along) const {
    if (!k_on_face[lower_side(along)]) return std::nullopt;
    NumberOrField known = k_across(lower_side(along)).outline();
    const Variation of_upper = k_across(upper_side(along)).outline().may_vary;
    known.may_vary = {known.may_vary.x || of_upper.x, known.may_vary.y || of_upper.y};
    // A single cell shares no face, so its two may differ though neither varies.
    if (known.is_field && component(grid, along).cells == 1)
      component(known.may_vary, along) = true;
    return known;
  }
  Outline outline() const {
    Outline known{grid,      boundaries,  k.outline(), {},         c.outline(),
                  face_mean, coordinates, remove_mean, regions > 0};
    if (k_y) known.k_y = k_y->outline();
    for (const Side edge : edges) known.goes_by_face[edge] = faces[edge].has_value();
    known.k_on_faces = {outline_of_faces(Along::x), outline_of_faces(Along::y)};
    known.radius = radius;
    known.common_condition = common_condition;
    if (has_closed_lines) known.local_feature = closed_layer;
    if (parts > 0)
      known.local_feature = part_names.empty() ? "a part of a side" : part_names.front();
    if (regions > 0) known.local_feature = region_names.empty() ? "a region" : region_names.front();
    return known;
  }
  bool has_faces() const { return outline().has_faces(); }
  OperatorKind kind() const { return classify(outline()); }
};

// One face of a region's cell.
struct RegionFace {
  int region;
  int i;
  int j;
  Side side;
  double at_centre;  // the cell's value
};

using RegionFaceValues = std::function<double(const RegionFace&)>;

// The part of a point source's strength that one cell gets.
struct PointShare {
  int point;
  int i;
  int j;
  double strength;
};

// All that drives one solve, besides f.
struct Forcing {
  WallValues walls;
  Field held{};  // with regions: their values, and NaN in free cells. The solver fills its halo
  std::vector<PointSource> points{};
  RegionFaceValues on_region_face{};  // without it, a cell's value stands on its faces too
  std::vector<PointShare> shares{};   // of the points, from shares_of(). The solver adds these
};

// How a problem is spread over the ranks. Its fields have this rank's tile and this halo.
struct Distribution {
  Decomposition decomposition;
  int halo = 1;
  ExchangeOptions exchange;
};

}  // namespace halolab
