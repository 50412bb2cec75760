// By the maximum principle, any w with A w >= 1 bounds such a u. Here w is the product of a cosine
// along the lines, which falls from 2 to no less than 1 at a Dirichlet end, and of the answer of
// that cosine's own ladder to a source of 1.
#include "halolab/solver/methods/direct/response.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "halolab/solver/methods/direct/ladder.hpp"
#include "halolab/solver/methods/direct/line_transform.hpp"

namespace halolab::direct {

double largest_response(const SeparableOperator& op) {
  const int held_ends = (op.lower_end == BoundaryType::dirichlet ? 1 : 0) +
                        (op.upper_end == BoundaryType::dirichlet ? 1 : 0);
  const double eigenvalue = eigenvalue_of(held_ends / 3.0, op.line_length);

  Stretch all = step_to(op.ties_of(0), eigenvalue, 1.0);
  std::vector<InnerNode> inner_nodes;
  inner_nodes.reserve(op.lines());
  for (int line = 1; line < op.lines(); ++line) {
    const auto [whole, inner] = joint_of(all, step_to(op.ties_of(line), eigenvalue, 1.0));
    all = whole;
    inner_nodes.push_back(inner);
  }
  const double at_ends = value_in_ring(all);
  if (!(at_ends > 0)) return INFINITY;
  double value = at_ends;
  double highest = at_ends;
  std::for_each(inner_nodes.rbegin(), inner_nodes.rend(), [&](const InnerNode& node) {
    value = node.value(at_ends, value);
    highest = std::max(highest, value);
  });
  constexpr double for_rounding = 1.001;
  return for_rounding * (held_ends > 0 ? 2 : 1) * highest;
}

}  // namespace halolab::direct
