#include "halolab/solver/walls.hpp"

#include <algorithm>

#include "halolab/error.hpp"
#include "halolab/field/exact_sum.hpp"

namespace halolab {
namespace {

bool faces_x(Side edge) { return offset(edge).x != 0; }
bool is_upper(Side edge) { return edge == Side::right || edge == Side::top; }

const Boundary& boundary_at(const Geometry& geometry, Side edge) {
  const Ruler& across = faces_x(edge) ? geometry.x : geometry.y;
  return is_upper(edge) ? across.upper : across.lower;
}

// The tile's cells that lie along an edge of the grid.
Box cells_along(const Level& level, Side edge) {
  return rim(level.geometry().box(), edge, 1).within(level.tile());
}

// What flows into a cell through one of its faces, per unit of its volume.
template <class Stencils>
struct Inflow {
  Stencils a;
  Offset outward;
  Box walled;  // the cells that have a wall on this face
  Line values;
  // A wall's value enters b times (coupling * per_coupling + plain).
  double per_coupling;
  double plain;

  KOKKOS_FORCEINLINE_FUNCTION double coupling(int i, int j) const {
    const Stencil faces = a(i, j);
    if (outward.x != 0) return outward.x < 0 ? faces.west : faces.east;
    return outward.y < 0 ? faces.south : faces.north;
  }
  KOKKOS_FORCEINLINE_FUNCTION double from_wall(int i, int j) const {
    if (!walled.contains(i, j)) return 0.0;
    return values(outward.x != 0 ? j : i) * (coupling(i, j) * per_coupling + plain);
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Cells& u, int i, int j) const {
    return coupling(i, j) * (u(i + outward.x, j + outward.y) - u(i, j)) + from_wall(i, j);
  }
};

double spacing_across(const Geometry& geometry, Side edge) {
  return (faces_x(edge) ? geometry.x : geometry.y).finest_spacing;
}

template <class Stencils>
Inflow<Stencils> inflow_through(Side edge, const Level& level, const Stencils& a, Line values) {
  const Boundary& wall = boundary_at(level.geometry(), edge);
  const Box walled = wall.type == BoundaryType::periodic ? Box{} : cells_along(level, edge);
  if (!wall.anchors()) {
    return {a, offset(edge), walled, values, 0.0, 1 / spacing_across(level.geometry(), edge)};
  }
  const double per_coupling = wall.type == BoundaryType::robin ? 1 / wall.alpha : 1.0;
  return {a, offset(edge), walled, values, per_coupling, 0.0};
}

template <class Stencils>
void add_wall_inflow(const Inflow<Stencils>& inflow, Cells b) {
  for_each_cell(
      "halolab::walls::add", inflow.walled,
      KOKKOS_LAMBDA(int i, int j) { b(i, j) += inflow.from_wall(i, j); });
}

// A cell's upper face is stored as the lower face of the next cell.
template <class Stencils>
void store_flux(const Inflow<Stencils>& inflow, const Box& cells, double h, Cells u, Cells flux) {
  const bool upper = inflow.outward.x + inflow.outward.y > 0;
  const Offset shift = upper ? inflow.outward : Offset{};
  const double scale = upper ? -h : h;
  for_each_cell(
      "halolab::walls::flux", cells,
      KOKKOS_LAMBDA(int i, int j) { flux(i + shift.x, j + shift.y) = scale * inflow(u, i, j); });
}

template <class Stencils>
double total_inflow(const mpi::Communicator& comm, const Inflow<Stencils>& inflow, const Box& cells,
                    Cells u) {
  const auto term = KOKKOS_LAMBDA(int i, int j) { return inflow(u, i, j); };
  return exact_sum("halolab::walls::outflow", comm, cells, term).value;
}

}  // namespace

Walls::Walls(Level& level) : level_(level) {
  for (const Side edge : edges) {
    values_[edge] = Table(faces_x(edge) ? level.tile().y : level.tile().x);
  }
}

void Walls::set_values(const WallValues& values) {
  bool anchor_values = false;
  bool misfit = false;
  for (const Side edge : edges) {
    const Boundary& wall = boundary_at(level_.geometry(), edge);
    if (wall.type == BoundaryType::periodic || cells_along(level_, edge).empty()) continue;
    const std::vector<double>& given = values[edge];
    const Range faces = faces_x(edge) ? level_.tile().y : level_.tile().x;
    const bool fits = std::ssize(given) == faces.size();
    misfit |= !fits && !given.empty();
    values_[edge].assign([&](int face) { return fits ? given[face - faces.begin] : 0.0; });
    anchor_values |=
        wall.anchors() && std::any_of(given.begin(), given.end(), [](double v) { return v != 0; });
  }
  std::array<int, 2> found{anchor_values ? 1 : 0, misfit ? 1 : 0};
  level_.comm().allreduce(found.data(), found.size(), MPI_INT, MPI_MAX);
  if (found[1] != 0) {
    throw SharedError(Fault::input, "a wall needs one value for each face of the tile, or none");
  }
  has_anchor_values_ = found[0] != 0;
}

void Walls::add_values(const Field& b, bool anchors) const {
  for (const Side edge : edges) {
    if (boundary_at(level_.geometry(), edge).anchors() != anchors) continue;
    level_.op().visit([&](const auto& a) {
      add_wall_inflow(inflow_through(edge, level_, a, values_[edge].line()), b.cells());
    });
  }
}

Field Walls::flux(const Field& u, Side lower) const {
  Field faces = make_field("flux", level_.tile(), 1);
  const double h = spacing_across(level_.geometry(), lower);
  for (const Side side : {lower, opposite(lower)}) {
    const Box cells = side == lower ? level_.tile() : rim(level_.tile(), side, 1);
    level_.op().visit([&](const auto& a) {
      store_flux(inflow_through(side, level_, a, values_[side].line()), cells, h, u.cells(),
                 faces.cells());
    });
  }
  return faces;
}

double Walls::outflow(const Field& u, Side edge) const {
  const double inflow = level_.op().visit([&](const auto& a) {
    return total_inflow(level_.comm(), inflow_through(edge, level_, a, values_[edge].line()),
                        cells_along(level_, edge), u.cells());
  });
  const Geometry& geometry = level_.geometry();
  return 0.0 - inflow * geometry.x.finest_spacing * geometry.y.finest_spacing;
}

}  // namespace halolab
