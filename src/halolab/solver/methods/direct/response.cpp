// By the maximum principle, any w with A w >= 1 bounds such a u. Here w is the product of a cosine
// along the lines, which falls from 2 to no less than 1 at a Dirichlet end, and of the answer of
// that cosine's own ladder to a source of 1.
#include "halolab/solver/methods/direct/response.hpp"

#include <cmath>
#include <vector>

#include "halolab/field/extent.hpp"
#include "halolab/solver/methods/direct/block_tree.hpp"
#include "halolab/solver/methods/direct/line_transform.hpp"

namespace halolab::direct {

double largest_response(TimedLevel& level, const Slabs& slabs, const SeparableOperator& op) {
  const int held_ends = (op.lower_end == BoundaryType::dirichlet ? 1 : 0) +
                        (op.upper_end == BoundaryType::dirichlet ? 1 : 0);
  const double eigenvalue = eigenvalue_of(held_ends / 3.0, op.line_length);

  const Range slab = slabs.slab_of(level.comm().rank());
  BlockTree tree(level, slabs, /*modes=*/1);
  std::vector<InnerNode> inner_nodes;
  for (int block = slab.begin; block < slab.end; ++block) {
    const Range lines = slabs.blocks().lines_of(block);
    Stretch so_far = step_to(op.ties_of(lines.begin), eigenvalue, 1.0);
    for (int line = lines.begin + 1; line < lines.end; ++line) {
      const auto [whole, inner] = joint_of(so_far, step_to(op.ties_of(line), eigenvalue, 1.0));
      so_far = whole;
      inner_nodes.push_back(inner);
    }
    tree.of_block(block).set(0, so_far);
  }
  tree.solve();

  Extent values;
  auto node = inner_nodes.rbegin();
  for (int block = slab.end - 1; block >= slab.begin; --block) {
    const Stretches ends = tree.of_block(block);
    double value = *ends.above();
    values.add(value);
    for (int n = 1; n < slabs.blocks().lines_of(block).size(); ++n, ++node) {
      value = node->value(*ends.below(), value);
      values.add(value);
    }
  }
  values = values.over(level.comm());
  if (!(values.lowest > 0)) return INFINITY;
  constexpr double for_rounding = 1.001;
  return for_rounding * (held_ends > 0 ? 2 : 1) * values.highest;
}

}  // namespace halolab::direct
