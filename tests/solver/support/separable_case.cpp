#include "solver/support/separable_case.hpp"

#include <algorithm>
#include <cmath>

#include "solver/support/features.hpp"
#include "solver/support/hard_case.hpp"
#include "solver/support/reacting_case.hpp"
#include "solver/support/reshaping.hpp"

namespace halolab::testing {
namespace {

bool has_only_layers_along(const Case& problem, Along along) {
  // Nothing compares the two faces of a single cell.
  if (component(problem.grid, along).cells == 1 && component(problem.k_on_faces, along))
    return false;
  const auto material_at = [&](int i, int j) {
    return std::array{problem.k_at(i, j, Side::left), problem.k_at(i, j, Side::right),
                      problem.k_at(i, j, Side::bottom), problem.k_at(i, j, Side::top),
                      problem.at(problem.c, i, j)};
  };
  bool only_layers = true;
  visit_cells(problem.grid.box(), [&](int i, int j) {
    const auto own = material_at(i, j);
    const auto first = along == Along::x ? material_at(0, j) : material_at(i, 0);
    only_layers &= own == first && std::min({own[0], own[1], own[2], own[3]}) >= least_coefficient;
  });
  return only_layers;
}

// A Robin face whose alpha is 0 counts as a Neumann face.
std::optional<BoundaryType> one_type_along(const Case& problem, Side edge) {
  const auto condition_at = [&](int i, int j) {
    const auto [type, alpha] = problem.wall_face(edge, i, j).condition;
    if (type != BoundaryType::robin) return std::pair{type, 0.0};
    return std::pair{alpha > 0 ? type : BoundaryType::neumann, alpha};
  };
  const Box beside = rim(problem.grid.box(), edge, 1);
  const auto first = condition_at(beside.x.begin, beside.y.begin);
  bool same = true;
  visit_cells(beside, [&](int i, int j) { same &= condition_at(i, j) == first; });
  return same ? std::optional(first.first) : std::nullopt;
}

// The faces take the side's condition, and the side itself gets one that must not count.
void give_by_face(Random& random, Side edge, Case& problem) {
  Boundary& side = problem.boundaries[edge];
  const bool on_axis = has_no_area(problem.grid, problem.coordinates, edge);
  if (side.type == BoundaryType::periodic || on_axis) return;
  Boundary condition{side.type, side.type == BoundaryType::robin ? side.alpha : 0.0};
  if (side.type == BoundaryType::neumann && random.coin()) condition.type = BoundaryType::robin;
  problem.faces[edge] = [=](double, double) { return WallFace{condition}; };
  side = random.coin() ? Boundary{} : Boundary{BoundaryType::robin, 1.0};
}

Along any_direction_for(Random& random, const Case& problem) {
  return problem.coordinates == Coordinates::planar && random.coin() ? Along::x : Along::y;
}

}  // namespace

bool is_separable(const Case& problem) {
  const auto has_one_type = [&](Side edge) { return one_type_along(problem, edge).has_value(); };
  if (problem.regions > 0 || problem.parts > 0 ||
      !std::all_of(edges.begin(), edges.end(), has_one_type))
    return false;
  return std::any_of(both_directions.begin(), both_directions.end(), [&](Along along) {
    const auto curved = along == Along::x ? Coordinates::axisymmetric : Coordinates::spherical;
    return problem.coordinates != curved && !component(problem.grid, along).is_graded() &&
           one_type_along(problem, lower_side(along)) != BoundaryType::robin &&
           one_type_along(problem, upper_side(along)) != BoundaryType::robin &&
           has_only_layers_along(problem, along);
  });
}

void make_separable(Random& random, Along along, Case& problem) {
  const Axis& line = component(problem.grid, along);
  const double section = line.centre(random.between(0, line.cells - 1));
  for (Formula* term :
       {&problem.k, &problem.k_y, &problem.c, &problem.k_on_faces.x, &problem.k_on_faces.y}) {
    if (!*term) continue;
    *term = [=, whole = *term](double x, double y) {
      return along == Along::x ? whole(section, y) : whole(x, section);
    };
  }
  for (const Side end : {lower_side(along), upper_side(along)}) {
    Boundary& wall = problem.boundaries[end];
    if (wall.type != BoundaryType::robin) continue;
    wall.type = BoundaryType::dirichlet;
    problem.walls[end] = [alpha = wall.alpha, value = problem.walls[end]](double x, double y) {
      return value(x, y) / alpha;
    };
  }
  if (along == Along::x) problem.coordinates = Coordinates::planar;
}

void make_separable_and_reshape(Random& random, Along along, double most_grading, Case& problem) {
  if (component(problem.grid, along).cells > 1 && random.between(0, 2) == 0)
    put_k_on_faces(random, problem);
  make_separable(random, along, problem);
  const auto bend = along == Along::x ? wrap_on_sphere : revolve_around_bore;
  if (random.coin()) bend(random, std::pow(most_grading, -1.5), problem);
  if (random.between(0, 3) > 0) grade(random, across(along), most_grading, problem);
}

Case separable_case(Random& random, const Lines& lines, const Boundaries& sides) {
  Case problem = random_case(random, 1, 1);
  problem.options.method = Method::direct;
  component(problem.grid, lines.along).cells = lines.length;
  component(problem.grid, across(lines.along)).cells = lines.count;
  problem.boundaries = sides;
  const bool may_be_axis = sides[Side::left].type == BoundaryType::neumann;
  problem.grid.x.lower = may_be_axis && random.coin() ? 0.0 : 0.1;
  // Without layers, the solver may well take the other direction.
  if (random.between(0, 3) > 0)
    problem.k = [](double x, double y) { return std::pow(30.0, noise(y, x)); };
  add_material(random, {}, problem);
  if (random.coin()) {
    make_separable(random, lines.along, problem);
  } else {
    make_separable_and_reshape(random, lines.along, 10, problem);
  }
  for (const Side edge : edges) {
    if (random.between(0, 5) == 0) give_by_face(random, edge, problem);
  }
  if (random.coin()) add_point(random, 2.0, problem);
  return problem;
}

Case hard_separable_case(Random& random, int fewest_cells, int most_cells) {
  Case problem =
      hard_case(random, fewest_cells, most_cells, random.coin() ? Extras::material : Extras::none);
  make_separable(random, any_direction_for(random, problem), problem);
  return problem;
}

Case reshaped_separable_case(Random& random, int fewest_cells, int most_cells) {
  Case problem =
      hard_case(random, fewest_cells, most_cells, random.coin() ? Extras::material : Extras::none);
  make_separable_and_reshape(random, any_direction_for(random, problem), 1e6, problem);
  favour_small_cells(random, problem);
  return problem;
}

Case separable_step_in_time(Random& random, int most_cells_across) {
  const Case step = reacting_case(random, most_cells_across);
  Case problem = step;
  make_separable(random, any_direction_for(random, problem), problem);
  if (!step.c) return problem;
  problem.source = [step, c = problem.c](double x, double y) {
    return step.source(x, y) / step.c(x, y) * c(x, y);
  };
  return problem;
}

}  // namespace halolab::testing
