#include "halolab/solver/operator/walls.hpp"

#include <algorithm>
#include <functional>

#include "halolab/error.hpp"
#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/compensated_sum.hpp"

namespace halolab {
namespace {

bool faces_x(Side edge) { return offset(edge).x != 0; }
bool is_upper(Side edge) { return edge == Side::right || edge == Side::top; }
bool is_wall(const Boundary& side) { return side.type != BoundaryType::periodic; }
bool is_neumann(const Boundary& side) { return side.type == BoundaryType::neumann; }

// The factor of u in a wall's condition.
double alpha_of(const Boundary& wall) {
  if (wall.type == BoundaryType::robin) return wall.alpha;
  return wall.type == BoundaryType::dirichlet ? 1.0 : 0.0;
}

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
  double alpha;
  // A wall's value enters b times (coupling * per_coupling + plain).
  double per_coupling;
  double plain;

  KOKKOS_FORCEINLINE_FUNCTION double coupling(int i, int j) const {
    const Stencil faces = a(i, j);
    if (outward.x != 0) return outward.x < 0 ? faces.west : faces.east;
    return outward.y < 0 ? faces.south : faces.north;
  }
  KOKKOS_FORCEINLINE_FUNCTION double value(int i, int j) const {
    return values(outward.x != 0 ? j : i);
  }
  // The difference comes first, so that a large level in u costs no accuracy.
  KOKKOS_FORCEINLINE_FUNCTION double from_wall(int i, int j, double leading = 0.0,
                                               double trailing = 0.0) const {
    const double drop = fma(-alpha, leading, value(i, j)) - alpha * trailing;
    return drop * (coupling(i, j) * per_coupling + plain);
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Iterate& u, int i, int j) const {
    return walled.contains(i, j) ? from_wall(i, j, u.leading(i, j), u.trailing_at(i, j))
                                 : coupling(i, j) * u.rise(i, j, outward);
  }
};

double spacing_across(const Geometry& geometry, Side edge) {
  return (faces_x(edge) ? geometry.x : geometry.y).finest_spacing;
}

template <class Stencils>
Inflow<Stencils> inflow_through(Side edge, const Level& level, const Stencils& a, Line values) {
  const Boundary& wall = boundary_at(level.geometry(), edge);
  const Box walled = is_wall(wall) ? cells_along(level, edge) : Box{};
  const double alpha = alpha_of(wall);
  if (wall.anchors()) return {a, offset(edge), walled, values, alpha, 1 / alpha, 0.0};
  return {a, offset(edge), walled, values, alpha, 0.0, 1 / spacing_across(level.geometry(), edge)};
}

template <class Stencils>
void add_values(const Inflow<Stencils>& inflow, Cells b) {
  for_each_cell(
      "halolab::walls::add", inflow.walled,
      KOKKOS_LAMBDA(int i, int j) { b(i, j) += inflow.from_wall(i, j); });
}

template <class Stencils>
double add_given_flux(const Level& level, const Inflow<Stencils>& inflow, double h, Cells b,
                      Cells leftovers) {
  const auto over_h = KOKKOS_LAMBDA(int i, int j) {
    const double rounded = inflow.from_wall(i, j);
    return CompensatedSum{rounded, fma(-rounded, h, inflow.value(i, j)) / h};
  };
  return add_compensated(level, inflow.walled, over_h, b, leftovers);
}

template <class Stencils>
void add_inflow(const Inflow<Stencils>& inflow, Iterate u, Cells b) {
  for_each_cell(
      "halolab::walls::add_inflow", inflow.walled,
      KOKKOS_LAMBDA(int i, int j) { b(i, j) += inflow(u, i, j); });
}

// A cell's upper face is stored as the lower face of the next cell.
template <class Stencils>
void store_flux(const Inflow<Stencils>& inflow, const Box& cells, double h, Iterate u, Cells flux) {
  const bool upper = inflow.outward.x + inflow.outward.y > 0;
  const Offset shift = upper ? inflow.outward : Offset{};
  const double scale = upper ? -h : h;
  for_each_cell(
      "halolab::walls::flux", cells,
      KOKKOS_LAMBDA(int i, int j) { flux(i + shift.x, j + shift.y) = scale * inflow(u, i, j); });
}

template <class Stencils>
WallFlow outflow_of(const Level& level, const Inflow<Stencils>& inflow, Side edge, Iterate u) {
  const auto terms = KOKKOS_LAMBDA(int i, int j) {
    return Kokkos::Array<double, 2>{inflow(u, i, j), fabs(inflow(u, i, j))};
  };
  const auto [net, gross] =
      exact_sums<2>("halolab::walls::outflow", level.comm(), cells_along(level, edge), terms)
          .values;
  return {0.0 - net * level.geometry().cell_area(), gross * level.geometry().cell_area()};
}

// Of the faces that are open.
template <class Stencils>
Extent levels_of(const mpi::Communicator& comm, const Inflow<Stencils>& inflow) {
  const auto level = KOKKOS_LAMBDA(int i, int j) { return inflow.value(i, j) / inflow.alpha; };
  const auto open = KOKKOS_LAMBDA(int i, int j) { return inflow.coupling(i, j) > 0; };
  return extent_of(comm, inflow.walled, level, 1, open);
}

// No flux enters a hole.
template <class Stencils>
void zero_beside_holes(const Inflow<Stencils>& inflow, const Table& values) {
  double* const faces = values.data();
  for_each_cell(
      "halolab::walls::close", inflow.walled, KOKKOS_LAMBDA(int i, int j) {
        if (inflow.a(i, j).diagonal() == 0)
          faces[(inflow.outward.x != 0 ? j : i) - inflow.values.first] = 0.0;
      });
}

template <class Stencils>
double total_coupling(const mpi::Communicator& comm, const Inflow<Stencils>& inflow) {
  const auto term = KOKKOS_LAMBDA(int i, int j) { return inflow.coupling(i, j); };
  return exact_sum("halolab::walls::conductance", comm, inflow.walled, term).value;
}

template <class Stencils>
double total_value(const mpi::Communicator& comm, const Inflow<Stencils>& inflow) {
  const auto term = KOKKOS_LAMBDA(int i, int j) { return fabs(inflow.from_wall(i, j)); };
  return exact_sum("halolab::walls::values", comm, inflow.walled, term).value;
}

}  // namespace

Walls::Walls(Level& level, const Material& material)
    : level_(level), has_holes_(material.has_holes) {
  for (const Side edge : edges) {
    values_[edge] = Table(faces_x(edge) ? level.tile().y : level.tile().x);
    const Box cells = cells_along(level, edge);
    if (boundary_at(level.geometry(), edge).anchors() && !cells.empty()) {
      covered_[edge] = make_scratch_field("beside a wall", cells, 0);
    }
  }
}

template <class Wanted, class Use>
void Walls::visit(const Wanted& wanted, const Use& use) const {
  for (const Side edge : edges) {
    if (!std::invoke(wanted, boundary_at(level_.geometry(), edge))) continue;
    level_.op().visit(
        [&](const auto& a) { use(edge, inflow_through(edge, level_, a, values_[edge].line())); });
  }
}

void Walls::set_values(const WallValues& values) {
  bool neumann_values = false;
  bool misfit = false;
  for (const Side edge : edges) {
    const Boundary& wall = boundary_at(level_.geometry(), edge);
    if (!is_wall(wall) || cells_along(level_, edge).empty()) continue;
    const std::vector<double>& given = values[edge];
    const Range faces = faces_x(edge) ? level_.tile().y : level_.tile().x;
    const bool fits = std::ssize(given) == faces.size();
    misfit |= !fits && !given.empty();
    values_[edge].assign([&](int face) {
      const double value = fits ? given[face - faces.begin] : 0.0;
      neumann_values |= is_neumann(wall) && value != 0;
      return value;
    });
  }
  std::array<int, 2> found{neumann_values ? 1 : 0, misfit ? 1 : 0};
  level_.comm().allreduce(found.data(), found.size(), MPI_INT, MPI_MAX);
  if (found[1] != 0) {
    throw SharedError(Fault::input, "a wall needs one value for each face of the tile, or none");
  }
  has_neumann_values_ = found[0] != 0;
  if (has_holes_) {
    visit(is_neumann,
          [&](Side edge, const auto& inflow) { zero_beside_holes(inflow, values_[edge]); });
  }
  anchor_levels_ = {};
  visit(&Boundary::anchors,
        [&](Side, const auto& inflow) { anchor_levels_.join(levels_of(level_.comm(), inflow)); });
}

double Walls::add_neumann_values(const Field& b, Cells leftovers) const {
  if (!has_neumann_values_) return 0.0;
  double lost = 0.0;
  visit(is_neumann, [&](Side edge, const auto& inflow) {
    const double h = spacing_across(level_.geometry(), edge);
    lost += add_given_flux(level_, inflow, h, b.cells(), leftovers);
  });
  return lost;
}

void Walls::add_anchor_values(const Field& b) const {
  if (anchor_levels_.magnitude() == 0) return;
  for (const Field& covered : covered_.values) copy(b, covered, covered.tile());
  visit(&Boundary::anchors, [&](Side, const auto& inflow) { add_values(inflow, b.cells()); });
}

void Walls::remove_anchor_values(const Field& b) const {
  if (anchor_levels_.magnitude() == 0) return;
  for (const Field& covered : covered_.values) copy(covered, b, covered.tile());
}

void Walls::add_anchor_inflow(const Iterate& u, const Field& b) const {
  visit(&Boundary::anchors, [&](Side, const auto& inflow) { add_inflow(inflow, u, b.cells()); });
}

Field Walls::flux(const Iterate& u, Side lower) const {
  Field faces = make_field("flux", level_.tile(), 1);
  const double h = spacing_across(level_.geometry(), lower);
  for (const Side side : {lower, opposite(lower)}) {
    const Box cells = side == lower ? level_.tile() : rim(level_.tile(), side, 1);
    level_.op().visit([&](const auto& a) {
      store_flux(inflow_through(side, level_, a, values_[side].line()), cells, h, u, faces.cells());
    });
  }
  return faces;
}

WallFlow Walls::outflow(const Iterate& u, Side edge) const {
  return level_.op().visit([&](const auto& a) {
    return outflow_of(level_, inflow_through(edge, level_, a, values_[edge].line()), edge, u);
  });
}

WallFlow Walls::outflow(const Iterate& u) const {
  WallFlow all;
  visit(is_wall, [&](Side edge, const auto& inflow) {
    const WallFlow one = outflow_of(level_, inflow, edge, u);
    all = {all.net + one.net, all.gross + one.gross};
  });
  return all;
}

double Walls::conductance() const {
  double total = 0.0;
  visit(&Boundary::anchors,
        [&](Side, const auto& inflow) { total += total_coupling(level_.comm(), inflow); });
  return total * level_.geometry().cell_area();
}

double Walls::anchor_value_flow() const {
  if (anchor_levels_.magnitude() == 0) return 0.0;
  double total = 0.0;
  visit(&Boundary::anchors,
        [&](Side, const auto& inflow) { total += total_value(level_.comm(), inflow); });
  return total * level_.geometry().cell_area();
}

}  // namespace halolab
