// The reference for the solvers. It shares no arithmetic with them.
#include <numeric>

#include "solver/case.hpp"

namespace halolab::testing {
namespace {

using Matrix = std::vector<std::vector<double>>;

void add_face(const Case& problem, int i, int j, Side edge, std::vector<double>& row, double& b) {
  const Grid& grid = problem.grid;
  const Boundary& wall = problem.boundaries[edge];
  const double h = offset(edge).x != 0 ? grid.x.spacing() : grid.y.spacing();
  const double k = problem.k_at(i, j);
  double& diagonal = row[j * grid.x.cells + i];
  const int next_i = i + offset(edge).x;
  const int next_j = j + offset(edge).y;
  if (grid.box().contains(next_i, next_j) || wall.type == BoundaryType::periodic) {
    const int other_i = wrapped(next_i, grid.x.cells);
    const int other_j = wrapped(next_j, grid.y.cells);
    const double face_k = 2 / (1 / k + 1 / problem.k_at(other_i, other_j));
    diagonal += face_k / (h * h);
    row[other_j * grid.x.cells + other_i] -= face_k / (h * h);
    return;
  }
  const double value = problem.wall_value(edge, i, j);
  if (wall.type == BoundaryType::neumann) {
    b += value / h;
  } else if (wall.type == BoundaryType::dirichlet) {
    b += 2 * k * value / (h * h);
    diagonal += 2 * k / (h * h);
  } else {
    b += value / (1 + wall.alpha * h / (2 * k)) / h;
    diagonal += wall.alpha / (1 + wall.alpha * h / (2 * k)) / h;
  }
}

// The matrix is positive definite, so it needs no pivoting.
void eliminate(Matrix& a, std::vector<double>& b) {
  const int count = static_cast<int>(b.size());
  for (int pivot = 0; pivot < count; ++pivot) {
    for (int row = pivot + 1; row < count; ++row) {
      const double factor = a[row][pivot] / a[pivot][pivot];
      if (factor == 0) continue;
      for (int n = pivot; n < count; ++n) a[row][n] -= factor * a[pivot][n];
      b[row] -= factor * b[pivot];
    }
  }
  for (int row = count - 1; row >= 0; --row) {
    for (int n = row + 1; n < count; ++n) b[row] -= a[row][n] * b[n];
    b[row] /= a[row][row];
  }
}

void centre(std::vector<double>& values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value -= total / static_cast<double>(values.size());
}

}  // namespace

std::vector<double> direct_solution(const Case& problem) {
  const Grid& grid = problem.grid;
  std::vector<double> b(grid.cells());
  Matrix a(b.size(), b);
  for (int j = 0; j < grid.y.cells; ++j) {
    for (int i = 0; i < grid.x.cells; ++i) {
      const int cell = j * grid.x.cells + i;
      b[cell] = problem.source(grid.x.centre(i), grid.y.centre(j));
      for (const Side edge : edges) add_face(problem, i, j, edge, a[cell], b[cell]);
    }
  }
  const bool singular = is_singular(problem.boundaries);
  if (singular) {
    centre(b);
    a[0][0] += 1;  // picks the solution that is zero in the first cell
  }
  eliminate(a, b);
  if (singular) centre(b);
  return b;
}

}  // namespace halolab::testing
