#include "halolab/input/labels/bounds.hpp"

#include <cmath>

namespace halolab::labels {

std::optional<std::vector<double>> edges_of_bounds(const std::vector<double>& bounds) {
  if (bounds.empty() || bounds.size() % 2 != 0) return std::nullopt;
  // Descending cells may have their lower end first, or their upper.
  for (const std::size_t start : {0, 1}) {
    std::vector<double> edges{bounds[start]};
    for (std::size_t pair = 0; pair < bounds.size(); pair += 2) {
      const double from = bounds[pair + start];
      const double to = bounds[pair + 1 - start];
      if (!(std::abs(from - edges.back()) <= 0.01 * std::abs(to - from))) break;
      edges.push_back(to);
    }
    if (edges.size() > bounds.size() / 2) return edges;
  }
  return std::nullopt;
}

std::optional<std::vector<double>> edges_of_widths(const std::vector<double>& centres,
                                                   const std::vector<double>& widths) {
  if (widths.size() != centres.size()) return std::nullopt;
  std::vector<double> bounds;
  for (std::size_t n = 0; n < centres.size(); ++n)
    bounds.insert(bounds.end(), {centres[n] - widths[n] / 2, centres[n] + widths[n] / 2});
  return edges_of_bounds(bounds);
}

bool lie_between(const std::vector<double>& centres, const std::vector<double>& edges) {
  if (edges.size() != centres.size() + 1) return false;
  for (std::size_t n = 0; n < centres.size(); ++n) {
    if ((centres[n] - edges[n]) * (edges[n + 1] - centres[n]) < 0) return false;
  }
  return true;
}

}  // namespace halolab::labels
