#include "halolab/api/equation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "halolab/field/extent.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {
namespace {

template <class IsWrong>
void require_in_every_cell(const DomainParts& domain, const IsWrong& is_wrong,
                           std::string_view rule) {
  const int nx = domain.grid.x.cells;
  const auto mark = KOKKOS_LAMBDA(int i, int j) { return is_wrong(i, j) ? 1.0 : 0.0; };
  const mpi::Located first = locate_largest("halolab::api::check", domain.tile(), nx, mark);
  require(first.value == 0, fmt::format("{}, but is not in cell i = {}, j = {}", rule,
                                        first.index % nx, first.index / nx));
}

Field copy_of(const DomainParts& domain, const Array& array, const std::string& name, int halo) {
  Field field = make_unset_field(name, domain.tile(), halo);
  copy(domain.cells_of(array, name), field.cells(), domain.tile());
  return field;
}

Coefficient coefficient_of(const DomainParts& domain, const CellValues& values,
                           const std::string& name, int halo) {
  const std::string rule = name + " must be positive or zero, and finite";
  if (!values.array()) {
    require(values.number() >= 0 && std::isfinite(values.number()), rule);
    return {values.number()};
  }
  const Field field = copy_of(domain, *values.array(), name, halo);
  const Cells value = field.cells();
  require_in_every_cell(
      domain, KOKKOS_LAMBDA(int i, int j) { return !(value(i, j) >= 0 && value(i, j) < INFINITY); },
      rule);
  return {.field = field};
}

Field region_numbers(const DomainParts& domain, const Array& array, int halo) {
  Field field = copy_of(domain, array, "regions", halo);
  const Cells number = field.cells();
  const auto is_wrong = KOKKOS_LAMBDA(int i, int j) {
    return !(number(i, j) >= 0 && number(i, j) <= most_features &&
             number(i, j) == floor(number(i, j)));
  };
  require_in_every_cell(domain, is_wrong,
                        fmt::format("regions must be a whole number from 0 to {}", most_features));
  return field;
}

// Returns the highest number of a part.
int require_sound_faces(const DomainParts& domain, Side side, const std::vector<WallFace>& faces) {
  const auto count = rim(domain.grid.box(), side, 1).within(domain.tile()).cells();
  if (count == 0) return 0;
  const std::string what = fmt::format("wall_faces at the {}", name(side));
  require(domain.boundaries[side].type != BoundaryType::periodic, what + ": that side is periodic");
  require(std::ssize(faces) == count,
          what + " needs one entry for each face of the tile, on every rank that has any");
  int parts = 0;
  for (const auto& [wall, part] : faces) {
    require(wall.type != BoundaryType::periodic, what + ": only a whole side can be periodic");
    require(wall.type == BoundaryType::robin ? wall.alpha >= 0 && std::isfinite(wall.alpha)
                                             : wall.alpha == 0,
            what + ": alpha must be 0 or more on a Robin face, and 0 on any other");
    require(part >= 0 && part <= most_features,
            fmt::format("{}: a part must be from 0 to {}", what, most_features));
    parts = std::max(parts, part);
  }
  return parts;
}

void require_sound_radius(const DomainParts& domain, const Equation& equation) {
  if (equation.coordinates != Coordinates::axisymmetric) return;
  require(validate_radius(domain.grid, domain.boundaries, equation.coordinates));
  require(domain.grid.x.lower > 0 || (!equation.faces[Side::left] &&
                                      domain.boundaries[Side::left].type != BoundaryType::robin),
          "the left side is the axis, which takes no condition but no flow");
}

// All but its fields, which need the halo that follows from it.
Equation outline_of(const DomainParts& domain, const Model& model) {
  Equation equation{.grid = domain.grid,
                    .boundaries = domain.boundaries,
                    .face_mean = model.face_mean,
                    .coordinates = model.geometry,
                    .remove_mean = model.remove_mean};
  for (const Side side : edges) {
    if (domain.comm.any(!model.wall_faces[side].empty()))
      equation.faces[side] = model.wall_faces[side];
  }
  mpi::agree(domain.comm, [&] {
    require_sound_radius(domain, equation);
    for (const Side side : edges) {
      if (equation.faces[side])
        equation.parts =
            std::max(equation.parts, require_sound_faces(domain, side, *equation.faces[side]));
    }
  });
  equation.parts = domain.comm.reduced(equation.parts, MPI_MAX);
  return equation;
}

}  // namespace

int halo_for(const DomainParts& domain, const SolverOptions& options, OperatorKind kind) {
  return std::min(choose_method(options, kind).halo, domain.decomposition.narrowest());
}

Equation equation_of(const DomainParts& domain, const Model& model, const SolverOptions& options) {
  Equation equation = outline_of(domain, model);
  const bool varying = equation.kind() != OperatorKind::uniform || model.coefficient.array() ||
                       model.coefficient_y || model.reaction.array() || model.regions;
  const int halo =
      halo_for(domain, options, varying ? OperatorKind::general : OperatorKind::uniform);
  mpi::agree(domain.comm, [&] {
    equation.k = coefficient_of(domain, model.coefficient, "k", halo);
    if (model.coefficient_y)
      equation.k_y = coefficient_of(domain, *model.coefficient_y, "coefficient_y", halo);
    require(!equation.k.is_zero(), "k must be positive");
    equation.c = coefficient_of(domain, model.reaction, "reaction", halo);
    if (model.regions) equation.region.field = region_numbers(domain, *model.regions, halo);
  });
  if (model.regions) {
    equation.regions =
        static_cast<int>(extent_of(domain.comm, domain.tile(), equation.region.at()).highest);
    if (equation.regions == 0) throw SharedError(Fault::input, "regions is 0 in every cell");
  }
  equation.held_at = model.held_at;
  equation.held_at.resize(equation.regions, HeldAt::faces);
  return equation;
}

void hold_regions(const DomainParts& domain, const Field& regions, const CellValues& values,
                  const Field& held) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  mpi::agree(domain.comm, [&] {
    const CoefficientAt value{values.number(),
                              values.array() ? domain.cells_of(*values.array(), "held") : Cells{}};
    const Cells region = regions.cells();
    require_in_every_cell(
        domain,
        KOKKOS_LAMBDA(int i, int j) {
          return region(i, j) != 0 && !(fabs(value(i, j)) < INFINITY);
        },
        "held must be finite in the regions");
    store_terms(
        domain.tile(),
        KOKKOS_LAMBDA(int i, int j) { return region(i, j) != 0 ? value(i, j) : nan; },
        held.cells());
  });
}

void require_sound(const DomainParts& domain, bool has_axis, const WallValues& walls,
                   const std::vector<PointSource>& points) {
  const std::vector<double>& left = walls[Side::left];
  require(!has_axis || domain.tile().x.begin > 0 ||
              std::count(left.begin(), left.end(), 0.0) == std::ssize(left),
          "the left side is the axis, which takes no values");
  require(points.size() <= most_features,
          fmt::format("there can be at most {} points", most_features));
  for (const PointSource& point : points)
    require(std::isfinite(point.strength), "a point's strength must be finite");
}

}  // namespace halolab
