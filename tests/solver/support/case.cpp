#include "solver/support/case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "halolab/solver/assembly/points.hpp"
#include "halolab/solver/assembly/separation.hpp"

namespace halolab::testing {

bool Case::varies() const {
  const bool by_face =
      std::any_of(edges.begin(), edges.end(), [&](Side edge) { return faces[edge] != nullptr; });
  return k || k_y || c || region || by_face || coordinates != Coordinates::planar ||
         grid.is_graded() || k_on_faces.x || k_on_faces.y;
}

Outline Case::outline() const {
  return {.grid = grid,
          .boundaries = boundaries,
          .k = {uniform_k, varies()},
          .c = {uniform_c},
          .face_mean = face_mean,
          .coordinates = coordinates,
          .remove_mean = remove_mean,
          .has_regions = regions > 0,
          .radius = radius};
}

double Case::at(const Formula& formula, int i, int j, double otherwise) const {
  return formula ? formula(grid.x.centre(i), grid.y.centre(j)) : otherwise;
}

double Case::k_at(int i, int j, Side edge) const {
  const double along_x = at(k, i, j, uniform_k);
  if (!(along_x > 0)) return along_x;
  const Offset step = offset(edge);
  const auto face = [](const Axis& axis, int n, bool is_ring) {
    return axis.edge(is_ring ? n % axis.cells : n);
  };
  if (step.x != 0 && k_on_faces.x)
    return k_on_faces.x(face(grid.x, i + (step.x > 0), periodic_x(boundaries)), grid.y.centre(j));
  if (step.y != 0 && k_on_faces.y)
    return k_on_faces.y(grid.x.centre(i), face(grid.y, j + (step.y > 0), periodic_y(boundaries)));
  return step.y != 0 ? at(k_y, i, j, along_x) : along_x;
}

double Case::held_towards(Side side, int i, int j) const {
  const bool on_face = takes_held_on_faces && !is_held_at_centres(region_at(i, j));
  const double cells = on_face ? 0.5 : 0.0;
  return held(grid.x.centre(i) + cells * offset(side).x * grid.x.width(i),
              grid.y.centre(j) + cells * offset(side).y * grid.y.width(j));
}

WallFace Case::wall_face(Side edge, int i, int j) const {
  return faces[edge] ? faces[edge](grid.x.centre(i), grid.y.centre(j)) : WallFace{boundaries[edge]};
}

double Case::wall_value(Side edge, int i, int j) const {
  if (!walls[edge]) return 0.0;
  return walls[edge](grid.x.centre(i) + offset(edge).x * grid.x.width(i) / 2,
                     grid.y.centre(j) + offset(edge).y * grid.y.width(j) / 2);
}

std::string Case::description() const {
  std::string text = fmt::format("{} on {} x {} cells of {:.3g} x {:.3g}, {} k,",
                                 name(options.method), grid.x.cells, grid.y.cells, grid.x.spacing(),
                                 grid.y.spacing(), k ? "varying" : "constant");
  for (const Side edge : edges) {
    text += fmt::format(" {} ({:.3g})", name(boundaries[edge].type), boundaries[edge].alpha);
    if (faces[edge]) text += " by face";
  }
  text += fmt::format(
      ", {}, {}{}{}, {} regions, {} points", name(coordinates), name(face_mean), k_y ? ", k_y" : "",
      c ? ", varying c" : fmt::format(", c = {:.3g}", uniform_c), regions, points.size());
  for (const Along along : both_directions) {
    const Axis& axis = component(grid, along);
    if (coordinates != Coordinates::planar)
      text += fmt::format(", {} from {:.12g} to {:.12g}", name(along), axis.lower, axis.upper);
    if (axis.is_graded())
      text += fmt::format(", {} graded {:.3g}-fold", name(along), axis.widest() / axis.narrowest());
    if (component(k_on_faces, along)) text += fmt::format(", k on {} faces", name(along));
  }
  return text;
}

int cell_at(const Axis& axis, double at) {
  const auto below =
      axis.is_graded()
          ? static_cast<int>(std::ranges::upper_bound(axis.edges, at) - axis.edges.begin()) - 1
          : static_cast<int>((at - axis.lower) / axis.spacing());
  return std::clamp(below, 0, axis.cells - 1);
}

double noise(double x, double y) {
  const double large = 43758.5453 * std::sin(1291.31 * x + 7823.37 * y);
  return large - std::floor(large);
}

Boundaries random_boundaries(Random& random) {
  Boundaries sides;
  for (const Side lower : {Side::left, Side::bottom}) {
    const bool periodic = random.between(0, 3) == 0;
    for (const Side edge : {lower, opposite(lower)}) {
      sides[edge] = {periodic ? BoundaryType::periodic : BoundaryType(random.between(0, 2)),
                     std::pow(10.0, random.real(-1, 2))};
    }
  }
  return sides;
}

Case random_case(Random& random, int fewest_cells, int most_cells) {
  Case problem;
  problem.grid.x = {random.between(fewest_cells, most_cells), -0.5, random.real(0.2, 1.5)};
  problem.grid.y = {random.between(fewest_cells, most_cells), 1.0, random.real(1.7, 3.0)};
  problem.boundaries = random_boundaries(random);
  problem.source = [](double x, double y) { return 3 * x - y + noise(x, y); };
  problem.uniform_k = random.real(0.5, 3.0);
  if (random.coin()) problem.k = [](double x, double y) { return 1 + x * x + noise(y, x); };
  if (random.coin()) problem.initial = noise;
  for (const Side edge : edges) {
    const double height = random.real(-1, 1);
    problem.walls[edge] = [height](double x, double y) { return height + x * y; };
  }
  return problem;
}

Distribution plain_distribution(const Case& problem, int ranks) {
  const int nx = problem.grid.x.cells;
  const int ny = problem.grid.y.cells;
  const Tiling tiling = tilings(nx, ny, ranks, false, false).front();
  const Decomposition tiles{Partition::even(nx, tiling.px, periodic_x(problem.boundaries)),
                            Partition::even(ny, tiling.py, periodic_y(problem.boundaries))};
  const int fastest = problem.method().halo;
  return {tiles, std::min(fastest, tiles.narrowest()), {}};
}

Distribution random_distribution(Random& random, const Case& problem, int ranks) {
  const Decomposition tiles =
      random.decomposition(problem.grid.x.cells, problem.grid.y.cells, ranks,
                           periodic_x(problem.boundaries), periodic_y(problem.boundaries));
  const int halo = random.one_of(std::array{1, 2, 3, 4, 7, 10, 16, max_halo});
  // The other safe modes make blocking collective calls to set up, which are slow on shared cores.
  const Mode mode = random.one_of(std::array{Mode::nonblocking, Mode::overlap, Mode::overlap,
                                             Mode::even_odd, Mode::sendrecv, Mode::persistent});
  const Packing packing = random.coin() ? Packing::datatype : Packing::buffer;
  const Corners corners = random.coin() ? Corners::phases : Corners::messages;
  // Overlap splits a pass only while the messages are late.
  const double latency = mode == Mode::overlap && random.coin() ? 50e-6 : 0.0;
  return {tiles,
          std::min(halo, tiles.narrowest()),
          {.mode = mode, .packing = packing, .corners = corners, .latency = {latency}}};
}

Field field_of(const Formula& formula, const Grid& grid, const Box& tile, int halo) {
  const HostField field = make_host_field("test", tile, halo);
  const Cells cells = field.cells();
  for (int j = tile.y.begin; formula && j < tile.y.end; ++j) {
    for (int i = tile.x.begin; i < tile.x.end; ++i) {
      cells(i, j) = formula(grid.x.centre(i), grid.y.centre(j));
    }
  }
  return to_device(field);
}

Prepared::Prepared(const mpi::Communicator& comm, const Case& problem,
                   const Distribution& distribution)
    : guess(problem.initial ? Guess::given : Guess::zero) {
  const Box tile = distribution.decomposition.tile(comm.rank());
  const auto field = [&](const Formula& formula) {
    return field_of(formula, problem.grid, tile, distribution.halo);
  };
  const auto coefficient = [&](const Formula& formula, double number) {
    return formula ? Coefficient{.field = field(formula)} : Coefficient{number};
  };
  Equation equation{.grid = problem.grid,
                    .boundaries = problem.boundaries,
                    .k = coefficient(problem.k, problem.uniform_k),
                    .c = coefficient(problem.c, problem.uniform_c),
                    .face_mean = problem.face_mean,
                    .coordinates = problem.coordinates,
                    .region = coefficient(problem.region, 0),
                    .regions = problem.regions,
                    .held_at = problem.held_at,
                    .parts = problem.parts,
                    .remove_mean = problem.remove_mean,
                    .radius = problem.radius};
  equation.held_at.resize(problem.regions, HeldAt::faces);
  if (problem.k_y) equation.k_y = coefficient(problem.k_y, 0);
  for (const Side edge : edges) {
    if (component(problem.k_on_faces, direction_of(edge))) {
      const Formula of_cell = [&](double x, double y) {
        return problem.k_at(cell_at(problem.grid.x, x), cell_at(problem.grid.y, y), edge);
      };
      equation.k_on_face[edge] = coefficient(of_cell, 0);
    }
    if (problem.faces[edge]) equation.faces[edge].emplace();
    const Box beside = rim(problem.grid.box(), edge, 1).within(tile);
    for (int j = beside.y.begin; j < beside.y.end; ++j) {
      for (int i = beside.x.begin; i < beside.x.end; ++i) {
        forcing.walls[edge].push_back(problem.wall_value(edge, i, j));
        if (problem.faces[edge]) equation.faces[edge]->push_back(problem.wall_face(edge, i, j));
      }
    }
  }
  forcing.points = problem.points;
  forcing.shares = shares_of(problem.points, problem.outline());
  if (problem.region) {
    forcing.held = field(
        [&](double x, double y) { return problem.region(x, y) != 0 ? problem.held(x, y) : NAN; });
  }
  if (problem.takes_held_on_faces) {
    forcing.on_region_face = [problem](const RegionFace& face) {
      return problem.held_towards(face.side, face.i, face.j);
    };
  }
  survey(comm, equation);
  solver = std::make_unique<PoissonSolver>(
      comm, distribution, equation, accept_equation(comm, distribution, equation, problem.options),
      field(problem.initial), field(problem.source));
}

}  // namespace halolab::testing
