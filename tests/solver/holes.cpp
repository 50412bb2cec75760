#include "solver/holes.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

namespace halolab::testing {
namespace {

// Marks the part that has this cell, and tells whether a wall holds it.
bool flood(const Case& problem, int start, std::vector<bool>& seen, std::vector<int>& part) {
  const int nx = problem.grid.x.cells;
  bool held = false;
  seen[start] = true;
  part = {start};
  for (std::size_t next = 0; next < part.size(); ++next) {
    const int i = part[next] % nx;
    const int j = part[next] / nx;
    if (problem.k_at(i, j) == 0) break;
    for (const Side side : edges) {
      const Boundary& wall = problem.boundaries[side];
      const bool leaves = !problem.grid.box().contains(i + offset(side).x, j + offset(side).y);
      held |= leaves && wall.anchors();
      if (leaves && wall.type != BoundaryType::periodic) continue;
      const int far_i = wrapped(i + offset(side).x, nx);
      const int far_j = wrapped(j + offset(side).y, problem.grid.y.cells);
      if (seen[far_j * nx + far_i] || problem.k_at(far_i, far_j) == 0) continue;
      seen[far_j * nx + far_i] = true;
      part.push_back(far_j * nx + far_i);
    }
  }
  return held;
}

}  // namespace

FloodFill::FloodFill(const Case& problem) : pocket_of(problem.grid.cells(), -1) {
  std::vector<bool> seen(pocket_of.size());
  for (int cell = 0; cell < std::ssize(seen); ++cell) {
    has_holes |= problem.k_at(cell % problem.grid.x.cells, cell / problem.grid.x.cells) == 0;
    std::vector<int> part;
    if (seen[cell] || flood(problem, cell, seen, part)) continue;
    for (const int member : part) pocket_of[member] = static_cast<int>(pockets.size());
    pockets.push_back(part);
  }
}

void add_holes(Random& random, Case& problem) {
  const Grid grid = problem.grid;
  const auto cell_at = [=](double x, double y) {
    const auto along = [](const Axis& axis, double at) {
      return std::clamp(static_cast<int>((at - axis.lower) / axis.spacing()), 0, axis.cells - 1);
    };
    return along(grid.y, y) * grid.x.cells + along(grid.x, x);
  };
  const double share = random.real(0.05, 0.5);
  const int patch = random.between(1, 4);
  problem.k = [=, k = problem.k, uniform = problem.uniform_k](double x, double y) {
    const int cell = cell_at(x, y);
    const int column = cell % grid.x.cells / patch;
    const int row = cell / grid.x.cells / patch;
    return cell > 0 && noise(column, row + share) < share ? 0.0 : k ? k(x, y) : uniform;
  };

  const auto parts = std::make_shared<FloodFill>(problem);
  std::vector<std::size_t> sizes{0, 0};
  for (const auto& pocket : parts->pockets) sizes.push_back(pocket.size());
  std::sort(sizes.rbegin(), sizes.rend());
  const std::size_t main_size =
      is_singular(problem.boundaries) && sizes[0] > sizes[1] ? sizes[0] : 0;
  const auto cut_off = [=](double x, double y) -> const std::vector<int>* {
    const int pocket = parts->pocket_of[cell_at(x, y)];
    const bool balances =
        pocket < 0 || parts->is_hole(cell_at(x, y)) || parts->pockets[pocket].size() == main_size;
    return balances ? nullptr : &parts->pockets[pocket];
  };
  const double well = random.coin() ? 0.0 : problem.source(grid.x.centre(0), grid.y.centre(0));
  problem.source = [=, source = problem.source](double x, double y) {
    const std::vector<int>* pocket = cut_off(x, y);
    if (pocket == nullptr) return source(x, y);
    return cell_at(x, y) == pocket->front() ? well : cell_at(x, y) == pocket->back() ? -well : 0.0;
  };
  for (const Side edge : edges) {
    if (problem.boundaries[edge].anchors() || !problem.walls[edge]) continue;
    problem.walls[edge] = [=, flux = problem.walls[edge]](double x, double y) {
      return cut_off(x, y) ? 0.0 : flux(x, y);
    };
  }
}

}  // namespace halolab::testing
