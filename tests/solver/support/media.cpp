#include "solver/support/media.hpp"

#include <cmath>
#include <memory>
#include <numeric>

namespace halolab::testing {

Formula gaussian_field(int cells, double width) {
  Random random(5);
  std::vector<double> values(static_cast<std::size_t>(cells) * cells);
  for (double& value : values) value = random.real(-1, 1);
  const int reach = static_cast<int>(3 * width);
  // Each round smooths the rows and transposes.
  for (int round = 0; round < 2; ++round) {
    std::vector<double> smoothed(values.size());
    for (int d = -reach; d <= reach; ++d) {
      const double weight = std::exp(-d * d / (2 * width * width));
      for (int cell = 0; cell < cells * cells; ++cell) {
        smoothed[cell % cells * cells + cell / cells] +=
            weight * values[cell / cells * cells + wrapped(cell + d, cells)];
      }
    }
    values = smoothed;
  }
  const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  const double deviation = std::sqrt(squares) / cells;
  return [=, all = std::make_shared<std::vector<double>>(values)](double x, double y) {
    return (*all)[static_cast<int>(cells * y) * cells + static_cast<int>(cells * x)] / deviation;
  };
}

Case flow_through(int cells, const Formula& k) {
  Case problem{.grid = {{cells}, {cells}}, .source = [](double, double) { return 0.0; }, .k = k};
  problem.boundaries[Side::bottom] = problem.boundaries[Side::top] = {BoundaryType::neumann};
  problem.walls[Side::left] = [](double, double) { return 1.0; };
  return problem;
}

}  // namespace halolab::testing
