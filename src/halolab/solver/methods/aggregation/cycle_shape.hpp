#pragma once

#include <algorithm>
#include <cstdint>

#include "halolab/mesh/decomposition.hpp"
#include "halolab/solver/operator/stencil.hpp"

// The tuned parts of a cycle, which follow from the sizes of the levels alone.
namespace halolab::aggregation {

// On every level: red first on the way down, and in the opposite order on the way up. Half as many
// on deep levels would do for rough media, but not for stretched cells.
inline constexpr int half_sweeps = 4;

inline constexpr double omega_of_cells = 1.15;
inline constexpr double omega_of_unknowns = 1.3;

// Linked unknowns of one colour relax from each other's old values: those of one cell, and those at
// the two ends of an odd period. Such a Jacobi step converges if their links count this many times
// in the diagonal, as in an l1 smoother. The factor must exceed omega.
inline constexpr double weight_of_lagged_links = 1.5;

// The finest level has no room for weights of its own, so it damps the cells at those ends.
inline Relaxation relaxation_of_cells(const Decomposition& tiles) {
  const auto between_ends = [](const Partition& cut) {
    const bool has_odd_period = cut.periodic() && cut.cells() % 2 == 1 && cut.cells() > 1;
    return has_odd_period ? Range{1, cut.cells() - 1} : unbounded;
  };
  constexpr double damped = 2.0 / 3;
  return {omega_of_cells, {between_ends(tiles.x), between_ends(tiles.y)}, damped, damped};
}

// Picks the levels that take a K-cycle. Each doubles the visits to all below it, so the unknowns
// must have fallen by more than that. Where nearly every cell has one unknown, every second level
// will do.
class KrylovLevels {
 public:
  explicit KrylovLevels(std::int64_t finest_cells) : unknowns_at_last_(finest_cells) {}

  // For each coarse level in order.
  bool takes_next(std::int64_t unknowns, std::int64_t cells) {
    constexpr std::int64_t fewest_unknowns = 200;
    const bool regular = 100 * unknowns < 105 * cells;
    const int least_depth = std::max(last_ + (regular ? 2 : 1), 2);
    if (++depth_ < least_depth || 3 * unknowns > unknowns_at_last_ || unknowns < fewest_unknowns)
      return false;
    last_ = depth_;
    unknowns_at_last_ = unknowns;
    return true;
  }

 private:
  int depth_ = 0;
  int last_ = 0;
  std::int64_t unknowns_at_last_;
};

}  // namespace halolab::aggregation
