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
namespace {

constexpr int no_line = -1;

// The highest value that a source of 1 gives a mode's ladder, or infinity if nothing holds it. The
// line `tied` is all but held at zero.
double highest_of_ladder(TimedLevel& level, const Slabs& slabs, const SeparableOperator& op,
                         double eigenvalue, int tied = no_line) {
  const auto step = [&](int line) {
    SeparableOperator::Ties ties = op.ties_of(line);
    if (line == tied) ties.sink += 1e6 * (ties.link_below + ties.within);
    return step_to(ties, eigenvalue, 1.0);
  };
  const Range slab = slabs.slab_of(level.comm().rank());
  BlockTree tree(level, slabs, /*modes=*/1);
  std::vector<InnerNode> inner_nodes;
  for (int block = slab.begin; block < slab.end; ++block) {
    const Range lines = slabs.blocks().lines_of(block);
    Stretch so_far = step(lines.begin);
    for (int line = lines.begin + 1; line < lines.end; ++line) {
      const auto [whole, inner] = joint_of(so_far, step(line));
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
  constexpr double for_rounding = 1.001;
  return values.lowest > 0 ? for_rounding * values.highest : INFINITY;
}

}  // namespace

double largest_response(TimedLevel& level, const Slabs& slabs, const SeparableOperator& op) {
  const auto between_held_ends = [&](int ends, int cells) {
    return (ends > 0 ? 2 : 1) *
           highest_of_ladder(level, slabs, op, eigenvalue_of(ends / 3.0, cells));
  };
  const int held_ends = (op.lower_end == BoundaryType::dirichlet ? 1 : 0) +
                        (op.upper_end == BoundaryType::dirichlet ? 1 : 0);
  const double response = between_held_ends(held_ends, op.line_length);
  if (held_ends > 0 || std::isfinite(response)) return response;

  // Where nothing holds u, this bounds its range. The lines' means have a source that adds up to
  // zero, so tying one changes nothing. And u less its mirror image, which is zero on the mirror,
  // is the difference between any two cells of a line, and has twice the source.
  const bool is_periodic = op.lower_end == BoundaryType::periodic;
  const double of_means = highest_of_ladder(level, slabs, op, 0.0, op.lines / 2);
  const double within_line = 2 * between_held_ends(2, op.line_length / (is_periodic ? 2 : 1) + 1);
  return 2 * (of_means + within_line);
}

}  // namespace halolab::direct
