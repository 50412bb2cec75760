#pragma once

#include <optional>
#include <vector>

// The true edges of cells, from what data holds beside their centres. There are none unless
// every cell meets the next.
namespace halolab::labels {

// `bounds` has both ends of each cell, as in section 7.1 of the CF conventions.
std::optional<std::vector<double>> edges_of_bounds(const std::vector<double>& bounds);

std::optional<std::vector<double>> edges_of_widths(const std::vector<double>& centres,
                                                   const std::vector<double>& widths);

// Whether there is one centre between each edge and the next.
bool lie_between(const std::vector<double>& centres, const std::vector<double>& edges);

}  // namespace halolab::labels
