// A side with one condition couples its cells to the zeros beyond it. All other anchoring faces
// join the reaction in the sinks, which a problem without them need not store.
#include "halolab/solver/assembly/assembly.hpp"

namespace halolab {
namespace {

// The couplings of each cell's face on the `lower` side.
Field face_couplings(const Level& level, const Equation& equation, Side lower) {
  const Geometry& geometry = level.geometry();
  const LevelAxis& axis = geometry.across(lower);
  const Offset step = offset(opposite(lower));
  const Box known = level.tile().grown(level.halo()).within(geometry.domain());
  Field faces = make_coupling_field(level.tile(), level.halo());
  const Cells out = faces.cells();
  const CoefficientAt region = equation.region.at();
  const CoefficientAt open = equation.k.at();
  const auto k = KOKKOS_LAMBDA(const CoefficientAt& given, int i, int j) {
    return region(i, j) == 0 && open(i, j) > 0 ? given(i, j) : 0.0;
  };
  const CoefficientAt downward = equation.k_across(lower).at();
  const CoefficientAt upward = equation.k_across(opposite(lower)).at();
  const MetricAt metric = geometry.metric.at();
  const double h = axis.finest_spacing;
  const double scale = axis.cells == 1 ? 0.0 : 2 / (h * h);
  const FaceMean face_mean = equation.face_mean;
  const Box between{{known.x.begin + step.x, known.x.end}, {known.y.begin + step.y, known.y.end}};
  const auto of_any_cells = KOKKOS_LAMBDA(int i, int j) {
    const HalfLink before{k(upward, i - step.x, j - step.y),
                          metric.width(i - step.x, j - step.y, step)};
    const HalfLink own{k(downward, i, j), metric.width(i, j, step)};
    const double mean = coupling_between(before, own, face_mean, scale);
    return before.k > 0 && own.k > 0 ? metric.of_face(i, j, {-step.x, -step.y}) * mean : 0.0;
  };
  // The same in the usual case, as a loop that vectorises. DBL_MIN matters only between two holes.
  const auto of_plain_cells = KOKKOS_LAMBDA(int i, int j) {
    const double before = open.cells(i - step.x, j - step.y);
    const double own = open.cells(i, j);
    return scale * before * (own / ((before + own) + DBL_MIN));
  };
  const bool is_plain = &equation.k_across(lower) == &equation.k && equation.k.field &&
                        equation.regions == 0 && geometry.metric.is_flat() &&
                        face_mean == FaceMean::harmonic;
  is_plain ? store_terms(between, of_plain_cells, out) : store_terms(between, of_any_cells, out);

  for (const Side edge : {lower, opposite(lower)}) {
    if (axis.periodic()) break;
    const Boundary wall = geometry.side(edge);
    const Offset outward = offset(edge);
    const CoefficientAt to_wall = edge == lower ? downward : upward;
    const Offset shift = edge == lower ? Offset{} : step;
    const Box unending =
        step.x != 0 ? Box{geometry.box().x, known.y} : Box{known.x, geometry.box().y};
    for_each_cell(
        "halolab::operator::wall", rim(unending, edge, 1).within(known),
        KOKKOS_LAMBDA(int i, int j) {
          const double width = h * metric.width(i, j, step);
          const double own = k(to_wall, i, j);
          out(i + shift.x, j + shift.y) =
              own > 0 ? metric.of_face(i, j, outward) * (wall.conductance(own, width) / h) : 0.0;
        });
  }
  return faces;
}

Field sinks_of(Level& level, const Equation& equation, const OuterFaces& faces) {
  const Field own = level.new_field("sinks");
  const Cells sink = own.cells();
  const CoefficientAt region = equation.region.at();
  const CoefficientAt c = equation.c.at();
  const MetricAt metric = level.geometry().metric.at();
  store_terms(
      level.tile(),
      KOKKOS_LAMBDA(int i, int j) {
        return region(i, j) == 0 ? metric.of_cell(i, j) * c(i, j) : 0.0;
      },
      sink);
  for (const Side edge : edges) {
    const OuterFace* all = faces.on_device.data();
    const bool by_face = equation.faces[edge].has_value();
    for_each_cell(
        "halolab::operator::sinks", OuterFaces::as_row(faces.facing[edge]),
        KOKKOS_LAMBDA(int n, int) {
          if (by_face || all[n].region != 0) sink(all[n].i, all[n].j) += all[n].coupling();
        });
  }
  level.exchange(own);
  const Field roomy = make_coupling_field(level.tile(), level.halo());
  copy(own, roomy, level.tile().grown(level.halo()));
  return roomy;
}

bool has_anchoring_face(const Equation& equation) {
  for (const auto& side : equation.faces.values) {
    for (const auto& [wall, part] : side.value_or(std::vector<WallFace>{})) {
      if (alpha_of(wall) > 0) return true;
    }
  }
  return false;
}

}  // namespace

Geometry geometry_of(const mpi::Communicator& comm, const Equation& equation,
                     const Material& material, const Metric& metric) {
  Boundaries sides = equation.boundaries;
  for (const Side edge : edges) {
    if (metric.least_through[edge] == 0 || equation.faces[edge])
      sides[edge] = {BoundaryType::neumann};
  }
  const bool held = material.has_regions || material.most_c > 0 ||
                    (equation.has_faces() && comm.any(has_anchoring_face(equation)));
  return finest_geometry(equation.grid, sides, held, metric);
}

OuterFaces assemble(Level& level, const Equation& equation,
                    const std::optional<SeparableOperator>& separable) {
  for (const Side side : equation.sides_with_own_k()) {
    if (const auto& k = equation.k_across(side).field) level.exchange(*k);
  }
  if (equation.region.field) level.exchange(*equation.region.field);
  OuterFaces faces = outer_faces_of(level, equation);
  if (separable) {
    level.set_operator({*separable, level.tile()});
    return faces;
  }
  if (equation.kind() == OperatorKind::uniform) {
    level.set_operator(
        {level.geometry(), level.tile(), level.halo(), {equation.k.number, equation.c.number}});
    return faces;
  }
  const Box one_row{level.tile().x.grown(level.halo() + 1), {0, 1}};
  level.set_operator(Operator(
      {face_couplings(level, equation, Side::left), face_couplings(level, equation, Side::bottom),
       level.geometry().held_elsewhere ? sinks_of(level, equation, faces)
                                       : make_field("no sinks", one_row, 0)}));
  return faces;
}

}  // namespace halolab
