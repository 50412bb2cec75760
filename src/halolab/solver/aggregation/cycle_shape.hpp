#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/solver/operator/stencil.hpp"

// The tuned parts of a cycle, which follow from the sizes of the levels alone.
namespace halolab::aggregation {

// On every level: red first on the way down, and in the opposite order on the way up. Half as many
// on deep levels would do for rough media, but not for stretched cells.
inline constexpr int half_sweeps = 4;

// The weights of those on the way down and then on the way up, from a numerical search.
using CycleOmegas = std::array<double, 2 * half_sweeps>;
inline constexpr CycleOmegas omegas_of_cells{1.56, 1.13, 1.14, 0.95, 1.05, 1.02, 1.19, 0.9};
inline constexpr CycleOmegas omegas_of_nodes{1.44, 1.48, 1.46, 0.97, 1.1, 1.36, 1.43, 1.32};

constexpr Colour colour_of(int half_sweep) {
  return (half_sweep % 2 == 0) == (half_sweep < half_sweeps) ? Colour::red : Colour::black;
}

// Linked nodes of one colour relax from each other's old values: those of one cell, and those on
// the two sides of the seam of an odd periodic ring. Such a Jacobi step converges if their links
// count this many times in the diagonal, as in an l1 smoother: more than any omega.
inline constexpr double weight_of_lagged_links = 1.5;

// The finest level has no room for weights of its own, so it damps the cells along a seam.
inline Relaxation relaxation_of_cells(const Decomposition& tiles, int half_sweep) {
  const auto off_seam = [](const Partition& cut) {
    const bool has_seam = cut.periodic() && cut.cells() % 2 == 1 && cut.cells() > 1;
    return has_seam ? Range{1, cut.cells() - 1} : unbounded;
  };
  constexpr double damped = 2.0 / 3;
  return {omegas_of_cells[half_sweep], {off_seam(tiles.x), off_seam(tiles.y)}, damped, damped};
}

// Picks the levels that take a K-cycle. Each doubles the visits to all below it, so the nodes must
// have fallen by more than that. Where nearly every cell has one node, every second level will do.
class KrylovLevels {
 public:
  explicit KrylovLevels(std::int64_t finest_cells) : nodes_at_last_(finest_cells) {}

  // For each coarse level in turn.
  bool takes_next(std::int64_t nodes, std::int64_t cells) {
    constexpr std::int64_t fewest_nodes = 200;
    const bool regular = 100 * nodes < 105 * cells;
    const int least_depth = std::max(last_ + (regular ? 2 : 1), 2);
    if (++depth_ < least_depth || 3 * nodes > nodes_at_last_ || nodes < fewest_nodes) return false;
    last_ = depth_;
    nodes_at_last_ = nodes;
    return true;
  }

 private:
  int depth_ = 0;
  int last_ = 0;
  std::int64_t nodes_at_last_;
};

}  // namespace halolab::aggregation
