#include "halolab/api/model_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "halolab/field/extent.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

std::string argument_name(const Refusal& refusal) {
  const auto on_side = [&](const char* what) {
    return fmt::format("{} at the {}", what, name(*refusal.side));
  };
  switch (refusal.term) {
    case Refusal::Of::coefficient:
      return "coefficient";
    case Refusal::Of::coefficient_y:
      return "coefficient_y";
    case Refusal::Of::face_coefficient_x:
      return "face_coefficient_x";
    case Refusal::Of::face_coefficient_y:
      return "face_coefficient_y";
    case Refusal::Of::reaction:
      return "reaction";
    case Refusal::Of::region:
      return fmt::format("regions == {}", refusal.number);
    case Refusal::Of::held:
      return "held";
    case Refusal::Of::part:
      return fmt::format("part == {}", refusal.number);
    case Refusal::Of::alpha:
      return on_side("alpha");
    case Refusal::Of::wall_value:
      return on_side("the wall's value");
  }
  return {};
}

NumberOrField outline_of_values(const CellValues& values) {
  return {values.number(), values.array().has_value()};
}

Field region_numbers(const DomainParts& domain, const Array& array, int halo) {
  Field field = make_unset_field("regions", domain.tile(), halo);
  const Cells number = field.cells();
  copy(domain.cells_of(array, "regions"), number, domain.tile());
  const int nx = domain.grid.x.cells;
  const mpi::Located wrong = locate_largest(
      "halolab::api::check_regions", domain.tile(), nx, KOKKOS_LAMBDA(int i, int j) {
        const double n = number(i, j);
        return n >= 0 && n <= most_features && n == floor(n) ? 0.0 : 1.0;
      });
  require(
      wrong.value == 0,
      fmt::format("regions must be a whole number from 0 to {}, but is not in cell i = {}, j = {}",
                  most_features, wrong.index % nx, wrong.index / nx));
  return field;
}

// Returns the highest number of a part.
int require_sound_faces(Side side, const std::vector<WallFace>& faces, std::int64_t count) {
  const std::string what = fmt::format("wall_faces at the {}", name(side));
  require(std::ssize(faces) == count,
          what + " needs one entry for each face of the tile, on every rank that has any");
  int parts = 0;
  for (const auto& [wall, part] : faces) {
    require(wall.type != BoundaryType::periodic, what + ": only a whole side can be periodic");
    require(wall.type == BoundaryType::robin || wall.alpha == 0,
            what + ": only a Robin face has an alpha");
    require(part >= 0 && part <= most_features,
            fmt::format("{}: a part must be from 0 to {}", what, most_features));
    parts = std::max(parts, part);
  }
  return parts;
}

}  // namespace

ModelReader::ModelReader(const DomainParts& domain, const Model& model)
    : domain_(domain),
      model_(model),
      outline_{.grid = domain.grid,
               .boundaries = domain.boundaries,
               .k = outline_of_values(model.coefficient),
               .c = outline_of_values(model.reaction),
               .face_mean = model.face_mean,
               .coordinates = model.geometry,
               .remove_mean = model.remove_mean,
               .has_regions = model.regions.has_value(),
               .radius = model.radius} {
  if (model.coefficient_y) outline_.k_y = outline_of_values(*model.coefficient_y);
  if (model.face_coefficient_x)
    outline_.k_on_faces.x = outline_of_values(*model.face_coefficient_x);
  if (model.face_coefficient_y)
    outline_.k_on_faces.y = outline_of_values(*model.face_coefficient_y);
  for (const Side side : edges) {
    outline_.goes_by_face[side] = domain.comm.any(!model.wall_faces[side].empty());
    // As in an input file, the default of an axis or a pole is no flow.
    BoundaryType& type = outline_.boundaries[side].type;
    if (has_no_area(domain.grid, model.geometry, side) && type == Boundary{}.type)
      type = BoundaryType::neumann;
  }
  // An input file would join these sides, but the domain's tiles have been given their neighbours.
  const auto is_default = [&](Side side) {
    return !outline_.goes_by_face[side] && outline_.boundaries[side].type == Boundary{}.type;
  };
  if (circles_globe(domain.grid, model.geometry) && is_default(Side::left) &&
      is_default(Side::right)) {
    throw SharedError(
        Fault::input,
        "geometry: the longitudes circle the globe, so make the domain's left and right "
        "periodic; a wall along that meridian needs wall_faces");
  }
}

void ModelReader::read_regions(int halo, Equation& equation) {
  mpi::agree(domain_.comm,
             [&] { equation.region.field = region_numbers(domain_, *model_.regions, halo); });
  const Extent numbers = extent_of(domain_.comm, domain_.tile(), equation.region.at());
  if (numbers.highest == 0) throw SharedError(Fault::input, "regions: is 0 in every cell");
  equation.regions = static_cast<int>(numbers.highest);
  equation.held_at = model_.held_at;
  equation.held_at.resize(equation.regions, HeldAt::faces);
}

Field ModelReader::read_coefficient(Refusal::Of term, int halo, Allowed allowed,
                                    const UnusedCells& unused) const {
  const CellValues& values = term == Refusal::Of::coefficient     ? model_.coefficient
                             : term == Refusal::Of::coefficient_y ? *model_.coefficient_y
                                                                  : model_.reaction;
  const std::string label = argument_name({term, {}});
  Field field;
  mpi::agree(domain_.comm, [&] {
    field = make_unset_field(label, domain_.tile(), halo);
    copy_array(domain_, *values.array(), label, field, allowed, unused);
  });
  return field;
}

Field ModelReader::read_face_coefficient(Along along) const {
  const auto& values = along == Along::x ? model_.face_coefficient_x : model_.face_coefficient_y;
  const std::string label = argument_name({face_coefficient_of(along), {}});
  const Box faces = faces_of(domain_.tile(), along);
  Field field;
  mpi::agree(domain_.comm, [&] {
    field = make_unset_field(label, faces, 0);
    copy(domain_.cells_of(*values->array(), label, faces), field.cells(), faces);
  });
  return field;
}

void ModelReader::read_faces(const PerEdge<CellSet>&, Equation& equation) const {
  mpi::agree(domain_.comm, [&] {
    for (const Side side : edges) {
      if (!outline_.goes_by_face[side]) continue;
      auto& faces = equation.faces[side].emplace();
      const auto count = cells_along(domain_.grid, domain_.tile(), side).cells();
      if (count > 0) faces = model_.wall_faces[side];
      equation.parts = std::max(equation.parts, require_sound_faces(side, faces, count));
    }
  });
  equation.parts = domain_.comm.reduced(equation.parts, MPI_MAX);
}

void copy_array(const DomainParts& domain, const Array& array, const std::string& name,
                const Field& field, Allowed allowed, const UnusedCells& unused) {
  if (const auto wrong = copy_allowed(domain.cells_of(array, name), field, allowed, unused))
    throw Error(Fault::input, name + ": " + fault_text(domain.grid, *wrong, allowed));
}

void read_held(const DomainParts& domain, const Field& regions, const CellValues& values,
               const Field& held) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const Cells cells = values.array() ? domain.cells_of(*values.array(), "held") : Cells{};
  const CoefficientAt value{values.number(), cells};
  const Cells region = regions.cells();
  store_terms(
      held.tile(), KOKKOS_LAMBDA(int i, int j) { return region(i, j) != 0 ? value(i, j) : nan; },
      held.cells());
}

std::string blame_argument(const Refusal& refusal) {
  return argument_name(refusal) + ": " + refusal.fault;
}

}  // namespace halolab
