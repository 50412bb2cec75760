#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/assembly/assembly.hpp"

namespace halolab {
namespace {

// What flows into a cell from its neighbour on one side, per volume of a cell of weight 1.
template <class Stencils>
struct InflowFromNeighbour {
  Stencils a;
  Iterate u;
  Offset outward;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const {
    const Stencil faces = a(i, j);
    const double lower = outward.x != 0 ? faces.west : faces.south;
    const double upper = outward.x != 0 ? faces.east : faces.north;
    return (outward.x + outward.y < 0 ? lower : upper) * u.rise(i, j, outward);
  }
};

// The tile's cells that have a neighbour on that side.
Box cells_with_neighbour(const Level& level, const Box& cells, Side edge) {
  const Box domain = level.geometry().domain();
  const auto [x, y] = offset(edge);
  return cells.within(
      {{domain.x.begin - x, domain.x.end - x}, {domain.y.begin - y, domain.y.end - y}});
}

// A cell's upper face is stored as the lower face of the next cell.
template <class Stencils>
void store_inner_flux(const Level& level, const Box& cells, Side edge,
                      const InflowFromNeighbour<Stencils>& inflow, Cells flux) {
  const bool upper = inflow.outward.x + inflow.outward.y > 0;
  const Offset shift = upper ? inflow.outward : Offset{};
  const double h = level.geometry().across(edge).finest_spacing * (upper ? -1 : 1);
  const MetricAt metric = level.geometry().metric.at();
  for_each_cell(
      "halolab::flux::inner", cells_with_neighbour(level, cells, edge),
      KOKKOS_LAMBDA(int i, int j) {
        flux(i + shift.x, j + shift.y) = h * inflow(i, j) / metric.of_face(i, j, inflow.outward);
      });
}

// By way of a field with a halo, since a region's face can lie between two tiles.
void add_outer_flux(Level& level, const Walls& walls, const Iterate& u, Side edge, Cells flux) {
  const Offset outward = offset(edge);
  const bool upper = outward.x + outward.y > 0;
  const double h = level.geometry().across(edge).finest_spacing * (upper ? -1 : 1);
  const MetricAt metric = level.geometry().metric.at();
  const Field by_cell = make_field("outer flux", level.tile(), level.halo());
  const Cells of_cell = by_cell.cells();
  const OuterFace* faces = walls.faces().on_device.data();
  const double* value = walls.values();
  for_each_cell(
      "halolab::flux::outer", OuterFaces::as_row(walls.faces().facing[edge]),
      KOKKOS_LAMBDA(int n, int) {
        const OuterFace& face = faces[n];
        of_cell(face.i, face.j) =
            h * face.inflow(value[n], u) / metric.of_face(face.i, face.j, outward);
      });
  level.exchange(by_cell);

  const Offset shift = upper ? outward : Offset{};
  for_each_cell(
      "halolab::flux::add", faces_of(level.tile(), direction_of(edge)),
      KOKKOS_LAMBDA(int i, int j) { flux(i, j) += of_cell(i - shift.x, j - shift.y); });
}

double inflow_through_periodic_side(const Level& level, const Iterate& u, Side edge) {
  const Box cells = rim(level.geometry().box(), edge, 1).within(level.tile());
  return level.op().visit([&]<class Stencils>(const Stencils& a) {
    const InflowFromNeighbour<Stencils> inflow{a, u, offset(edge)};
    return exact_sum("halolab::flows::periodic", level.comm(), cells, inflow).value;
  });
}

HostArray<double> inflows_by_face(const Walls& walls, const Iterate& u) {
  const auto inflows = make_unset_array<double, Memory>("inflows", walls.faces().on_host.size());
  double* const out = inflows.data();
  const double* value = walls.values();
  walls.faces().for_each(
      "halolab::flows::faces",
      KOKKOS_LAMBDA(int n, const OuterFace& face, Offset) { out[n] = face.inflow(value[n], u); });
  return to_host(inflows);
}

}  // namespace

Field flux_of(Level& level, const Walls& walls, const Iterate& u, Side lower) {
  Field flux = make_field("flux", level.tile(), 1);
  for (const Side edge : {lower, opposite(lower)}) {
    const Box cells = edge == lower ? level.tile() : rim(level.tile(), edge, 1);
    level.op().visit([&]<class Stencils>(const Stencils& a) {
      store_inner_flux<Stencils>(level, cells, edge, {a, u, offset(edge)}, flux.cells());
    });
  }
  for (const Side edge : {lower, opposite(lower)})
    add_outer_flux(level, walls, u, edge, flux.cells());
  return flux;
}

Flows flows_of(const Level& level, const Walls& walls, const Reaction& reaction, const Iterate& u,
               int parts, int regions) {
  constexpr int sides = edges.size();
  const HostArray<double> inflows = inflows_by_face(walls, u);
  std::vector<GroupedTerm> terms;
  terms.reserve(inflows.size());
  for (const Side edge : edges) {
    const Range facing = walls.faces().facing[edge];
    for (int n = facing.begin; n < facing.end; ++n) {
      const OuterFace& face = walls.faces().on_host(n);
      const int group = face.region != 0 ? sides + parts + face.region - 1 : static_cast<int>(edge);
      terms.push_back({group, inflows(n)});
      if (face.part != 0) terms.push_back({sides + face.part - 1, inflows(n)});
    }
  }
  std::vector<double> sums = grouped_sums(level.comm(), sides + parts + regions, terms);
  for (const Side edge : edges) {
    if (level.geometry().across(edge).periodic())
      sums[static_cast<int>(edge)] = inflow_through_periodic_side(level, u, edge);
  }
  for (double& sum : sums) sum = 0.0 - sum * level.geometry().cell_volume();
  const auto first_part = sums.begin() + sides;
  return {{{sums[0], sums[1], sums[2], sums[3]}},
          {first_part, first_part + parts},
          {first_part + parts, sums.end()},
          reaction.total(u)};
}

}  // namespace halolab
