#include "solver/support/holes.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>

#include "solver/support/network.hpp"

namespace halolab::testing {
namespace {

// Marks the part that has this cell, and tells whether anything holds it.
bool flood(const Case& problem, int start, std::vector<bool>& seen, std::vector<int>& part) {
  bool held = false;
  seen[start] = true;
  part = {start};
  for (std::size_t next = 0; next < part.size(); ++next) {
    for (const Branch& branch : branches_of(problem, part[next])) {
      if (branch.conductance == 0) continue;
      held |= branch.far < 0;
      if (branch.far < 0 || seen[branch.far]) continue;
      seen[branch.far] = true;
      part.push_back(branch.far);
    }
  }
  return held;
}

}  // namespace

FloodFill::FloodFill(const Case& problem) : pocket_of(problem.grid.cells(), -1) {
  std::vector<bool> seen(pocket_of.size());
  for (int cell = 0; cell < std::ssize(seen); ++cell) {
    const int i = cell % problem.grid.x.cells;
    const int j = cell / problem.grid.x.cells;
    has_holes |= problem.region_at(i, j) != 0;
    for (const Side side : edges) has_holes |= problem.k_at(i, j, side) == 0;
    std::vector<int> part;
    if (seen[cell] || flood(problem, cell, seen, part)) continue;
    for (const int member : part) pocket_of[member] = static_cast<int>(pockets.size());
    pockets.push_back(part);
  }
}

void drop_flows_that_cannot_enter(Case& problem) {
  const FloodFill cells(problem);
  for (const Side edge : edges) {
    if (!problem.walls[edge]) continue;
    // Only a part's own faces count for it, wherever else its number is used.
    std::set<int> entering;
    const Box beside = rim(problem.grid.box(), edge, 1);
    for (int j = beside.y.begin; j < beside.y.end; ++j) {
      for (int i = beside.x.begin; i < beside.x.end; ++i) {
        if (!cells.is_hole(j * problem.grid.x.cells + i) && problem.k_at(i, j, edge) > 0 &&
            problem.wall_value(edge, i, j) != 0)
          entering.insert(problem.wall_face(edge, i, j).part);
      }
    }
    problem.walls[edge] = [=, value = problem.walls[edge], faces = problem.faces[edge],
                           whole = WallFace{problem.boundaries[edge]}](double x, double y) {
      const auto [wall, part] = faces ? faces(x, y) : whole;
      return wall.anchors() || entering.contains(part) ? value(x, y) : 0.0;
    };
  }
}

void add_holes(Random& random, Case& problem) {
  const bool is_singular_without_holes = !problem.region && !FloodFill(problem).pockets.empty();
  const Grid grid = problem.grid;
  const auto cell_at = [=](double x, double y) {
    return testing::cell_at(grid.y, y) * grid.x.cells + testing::cell_at(grid.x, x);
  };
  const double share = random.real(0.05, 0.5);
  const int patch = random.between(1, 4);
  const Formula with_holes = [=, k = problem.k, uniform = problem.uniform_k](double x, double y) {
    const int cell = cell_at(x, y);
    const int column = cell % grid.x.cells / patch;
    const int row = cell / grid.x.cells / patch;
    return cell > 0 && noise(column, row + share) < share ? 0.0 : k ? k(x, y) : uniform;
  };
  if (!problem.k_on_faces.x) problem.k = with_holes;
  for (const Along along : both_directions) {
    Formula& on_faces = component(problem.k_on_faces, along);
    if (!on_faces) continue;
    on_faces = [=, open = on_faces](double x, double y) {
      const bool is_of_first_cell = x <= grid.x.edge(1) && y <= grid.y.edge(1);
      return !is_of_first_cell && noise(x / grid.x.spacing(), y / grid.y.spacing()) < share
                 ? 0.0
                 : open(x, y);
    };
  }

  const auto parts = std::make_shared<FloodFill>(problem);
  std::vector<std::size_t> sizes{0, 0};
  for (const auto& pocket : parts->pockets) sizes.push_back(pocket.size());
  std::sort(sizes.rbegin(), sizes.rend());
  const std::size_t main_size = is_singular_without_holes && sizes[0] > sizes[1] ? sizes[0] : 0;
  const auto cut_off = [=](double x, double y) -> const std::vector<int>* {
    const int pocket = parts->pocket_of[cell_at(x, y)];
    const bool balances =
        pocket < 0 || parts->is_hole(cell_at(x, y)) || parts->pockets[pocket].size() == main_size;
    return balances ? nullptr : &parts->pockets[pocket];
  };
  const double well =
      random.coin() || problem.coordinates != Coordinates::planar || grid.is_graded()
          ? 0.0
          : problem.source(grid.x.centre(0), grid.y.centre(0));
  problem.source = [=, source = problem.source](double x, double y) {
    const std::vector<int>* pocket = cut_off(x, y);
    if (pocket == nullptr) return source(x, y);
    return cell_at(x, y) == pocket->front() ? well : cell_at(x, y) == pocket->back() ? -well : 0.0;
  };
  for (const Side edge : edges) {
    if (!problem.walls[edge]) continue;
    problem.walls[edge] = [=, flux = problem.walls[edge]](double x, double y) {
      return cut_off(x, y) ? 0.0 : flux(x, y);
    };
  }
  drop_flows_that_cannot_enter(problem);
}

}  // namespace halolab::testing
