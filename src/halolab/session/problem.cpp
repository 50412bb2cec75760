#include "halolab/session/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "halolab/field/extent.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/session/face_coefficients.hpp"
#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/points.hpp"
#include "halolab/solver/assembly/separation.hpp"
#include "halolab/solver/model/validation.hpp"

namespace halolab {
namespace {

// `found` is other than 0, at n - 1, if this rank has some of region or part n. Without `names`,
// they have only numbers, and one that is skipped stands for none.
void refuse_empty(const mpi::Communicator& comm, std::vector<int> found,
                  const std::vector<std::string>& names, Refusal refusal, const Blame& blame) {
  if (names.empty()) std::fill(found.begin(), found.end() - 1, 1);
  comm.allreduce(found.data(), static_cast<int>(found.size()), MPI_INT, MPI_MAX);
  const auto empty = std::find(found.begin(), found.end(), 0);
  if (empty == found.end()) return;
  refusal.number = static_cast<int>(empty - found.begin()) + 1;
  throw SharedError(Fault::input, blame(refusal));
}

void refuse_empty_regions(const mpi::Communicator& comm, const Problem& problem,
                          const Blame& blame) {
  const Equation& equation = problem.equation;
  const DeviceArray<int> marks = to_device(make_array("regions found", equation.regions, 0));
  int* const mark = marks.data();
  const CoefficientAt region = equation.region.at();
  const int first = problem.tile.x.begin;
  for_each_cell(
      "halolab::problem::find_regions", problem.tile, KOKKOS_LAMBDA(int i, int j) {
        // Only the first cell of a stretch pays for an atomic.
        if (region(i, j) != 0 && (i == first || region(i - 1, j) != region(i, j)))
          Kokkos::atomic_exchange(&mark[static_cast<int>(region(i, j)) - 1], 1);
      });
  finish_kernels();
  const HostArray<int> found = to_host(marks);
  const std::string fault = fmt::format(
      "is 0 at the centre of every cell, so the region is empty; the cells are {}{:g} by {:g}",
      equation.grid.is_graded() ? "up to " : "", equation.grid.x.widest(),
      equation.grid.y.widest());
  refuse_empty(comm, std::vector(found.data(), found.data() + found.size()), equation.region_names,
               {Refusal::Of::region, fault}, blame);
}

// A cell whose k is 0 needs no k_y, and is a hole if its reaction is missing.
void read_coefficients(const EquationReader& reader, const Outline& outline, int halo,
                       Equation& equation) {
  const auto read = [&](Refusal::Of term, const NumberOrField& given,
                        const Coefficient& regions) -> Coefficient {
    if (!given.is_field) return {given.number};
    const UnusedCells unused{regions, closed_cells(equation)};
    return {.field = reader.read_coefficient(term, halo, Allowed::not_negative, unused)};
  };
  const Coefficient without_k = regions_without_k(equation);
  equation.k = read(Refusal::Of::coefficient, outline.k, without_k);
  if (!outline.is_isotropic())
    equation.k_y = read(Refusal::Of::coefficient_y, *outline.k_y, without_k);
  equation.c = read(Refusal::Of::reaction, outline.c, equation.region);
}

void read_face_coefficients(const mpi::Communicator& comm, const Distribution& distribution,
                            const EquationReader& reader, const Outline& outline,
                            const Blame& blame, Equation& equation) {
  for (const Along along : both_directions) {
    const std::optional<NumberOrField>& given = component(outline.k_on_faces, along);
    if (!given) continue;
    if (given->is_field) {
      add_face_coefficient(comm, distribution, reader.read_face_coefficient(along), along, blame,
                           equation);
    } else {
      equation.k_on_face[lower_side(along)] = equation.k_on_face[upper_side(along)] =
          Coefficient{given->number};
    }
  }
}

// Throws if nothing conducts.
bool may_have_holes(const mpi::Communicator& comm, const Problem& problem, const Blame& blame) {
  const Equation& equation = problem.equation;
  Extent k;
  for (const Side side : equation.sides_with_own_k()) {
    k.join(extent_of(comm, problem.tile, equation.k_across(side).at()));
    if (!equation.k_on_face[Side::left] && k.highest == 0 && equation.regions == 0)
      throw SharedError(Fault::input, blame({Refusal::Of::coefficient, "is 0 in every cell"}));
  }
  if (k.highest == 0 && equation.regions == 0) {
    throw SharedError(Fault::input, blame({Refusal::Of::face_coefficient_x,
                                           "is 0 on every face, and so is k along y"}));
  }
  return k.lowest < least_open_k(equation.outline()) || equation.regions > 0;
}

// Checks the value of the tile's face n on a side, or makes it 0 if that face is closed.
void check_face(const Problem& problem, Side side, int n, Refusal::Of term, double& value,
                const Blame& blame) {
  if (IsPlain(term == Refusal::Of::alpha ? Allowed::not_negative : Allowed::finite)(value)) return;
  const Equation& equation = problem.equation;
  const Box cells = cells_along(equation.grid, problem.tile, side);
  const CellValue cell{cells.x.begin + n % cells.x.size(), cells.y.begin + n / cells.x.size(),
                       value};
  value = 0.0;
  if (problem.unused.closed_walls[side].contains(cell.i, cell.j)) return;
  const std::string fault =
      fmt::format("is {} at {}", std::isfinite(cell.value) ? "negative" : "not finite",
                  face_text(equation.grid, side, cell.i, cell.j));
  const int part = equation.faces[side] ? (*equation.faces[side])[n].part : 0;
  throw Error(Fault::input, blame({term, fault, part, cell, side}));
}

void check_faces(const mpi::Communicator& comm, Problem& problem, const Blame& blame) {
  std::vector<int> found(problem.equation.parts);
  mpi::agree(comm, [&] {
    for (const Side side : edges) {
      auto& faces = problem.equation.faces[side];
      for (int n = 0; faces && n < std::ssize(*faces); ++n) {
        auto& [condition, part] = (*faces)[n];
        check_face(problem, side, n, Refusal::Of::alpha, condition.alpha, blame);
        if (part != 0) found[part - 1] = 1;
      }
    }
  });
  if (found.empty()) return;
  refuse_empty(
      comm, found, problem.equation.part_names,
      {Refusal::Of::part, "is 0 at the centre of every face of its side, so the part is empty"},
      blame);
}

void check_wall_values(const Problem& problem, Side side, std::vector<double>& values,
                       const Blame& blame) {
  const Equation& equation = problem.equation;
  const auto faces = cells_along(equation.grid, problem.tile, side).cells();
  if (faces == 0 || values.empty()) return;
  const Boundary& condition = equation.boundaries[side];
  const bool has_values = std::count(values.begin(), values.end(), 0.0) < std::ssize(values);
  require(validate_value(fmt::format("boundary.{}", name(side)), condition.type, has_values));
  if (has_no_area(equation.grid, equation.coordinates, side))
    require(validate_side_without_area(side, condition.type, has_values));
  if (condition.type == BoundaryType::periodic) return;
  if (std::ssize(values) != faces)
    throw Error(Fault::input, "a wall needs one value for each face of the tile, or none");
  for (int n = 0; n < faces; ++n)
    check_face(problem, side, n, Refusal::Of::wall_value, values[n], blame);
}

void check_held_values(const Problem& problem, const Field& held, const Blame& blame) {
  const Grid& grid = problem.equation.grid;
  const Cells region = problem.equation.region.field->cells();
  const Cells value = held.cells();
  const IsPlain is_plain(Allowed::finite);
  const mpi::Located wrong = locate_largest(
      "halolab::problem::check_held", problem.tile, grid.x.cells, KOKKOS_LAMBDA(int i, int j) {
        return region(i, j) == 0 || is_plain(value(i, j)) ? 0.0 : 1.0;
      });
  if (wrong.value == 0) return;
  const auto i = static_cast<int>(wrong.index % grid.x.cells);
  const auto j = static_cast<int>(wrong.index / grid.x.cells);
  const CellValue cell{i, j, value_on_host(value, i, j)};
  const auto number = static_cast<int>(value_on_host(region, i, j));
  throw Error(Fault::input,
              blame({Refusal::Of::held, fault_text(grid, cell, Allowed::finite), number, cell}));
}

}  // namespace

Problem validated_problem(const mpi::Communicator& comm, const Distribution& distribution,
                          const SolverOptions& options, EquationReader& reader,
                          const Blame& blame) {
  const Outline outline = reader.outline();
  mpi::agree(comm, [&] { require(validate_outline(outline)); });
  Problem problem{distribution.decomposition.tile(comm.rank()),
                  {.grid = outline.grid,
                   .boundaries = outline.boundaries,
                   .face_mean = outline.face_mean,
                   .coordinates = outline.coordinates,
                   .remove_mean = outline.remove_mean,
                   .radius = outline.radius}};
  Equation& equation = problem.equation;
  if (outline.has_regions) {
    reader.read_regions(distribution.halo, equation);
    refuse_empty_regions(comm, problem, blame);
  }
  read_coefficients(reader, outline, distribution.halo, equation);
  read_face_coefficients(comm, distribution, reader, outline, blame, equation);
  if (classify(outline) == OperatorKind::uniform) return problem;

  // Holes depend on the walls' conditions, which are not used behind a region or a k of 0.
  const bool has_closed_faces = may_have_holes(comm, problem, blame);
  if (has_closed_faces) problem.unused.closed_walls = closed_walls(equation, problem.tile);
  if (outline.has_faces()) {
    reader.read_faces(problem.unused.closed_walls, equation);
    check_faces(comm, problem, blame);
  }
  if (has_closed_faces) problem.unused = unused_cells(comm, distribution, equation);
  // A survey reduces tables as long as the grid's sides, which no iteration needs.
  if (may_solve_directly(options, outline.grid)) survey(comm, equation);
  return problem;
}

void validate_forcing(const Problem& problem, Forcing& forcing, const Blame& blame) {
  const Equation& equation = problem.equation;
  forcing.shares.clear();
  if (!forcing.points.empty()) forcing.shares = shares_of(forcing.points, equation.outline());
  if (equation.regions > 0) check_held_values(problem, forcing.held, blame);
  for (const Side side : edges) check_wall_values(problem, side, forcing.walls[side], blame);
}

}  // namespace halolab
