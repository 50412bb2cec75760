#pragma once

#include <array>
#include <cstdint>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/solver/operator/stencil.hpp"

// The tuned parts of a cycle, which follow from the sizes of the levels alone.
namespace halolab::aggregation {

// Of a merge, in Notay's measure. A uniform material has 2.
inline constexpr double worst_quality = 4;

// On every level: red first on the way down, and in the opposite order on the way up. Half as many
// on coarse levels cost as much in iterations as they save.
inline constexpr int half_sweeps = 4;
inline Colour colour_of(int half_sweep) { return static_cast<Colour>(half_sweep % 2); }

// By half-sweep on the way down. A black one with 1 leaves no black residual to restrict, and on
// the way up it overwrites whatever the black cells would have been given.
inline constexpr std::array<double, half_sweeps> omegas_of_cells{1.0, 1.15, 1.15, 1.0};
inline constexpr double omega_of_unknowns = 1.3;

// Linked unknowns of one colour relax from each other's old values: those of one cell, those that
// have moved, and those at the two ends of an odd period. Such a Jacobi step converges if their
// links count this many times in the diagonal, as in an l1 smoother. The factor must exceed omega.
inline constexpr double weight_of_lagged_links = 1.5;

inline bool is_odd_period(const Partition& cut) {
  return cut.periodic() && cut.cells() % 2 == 1 && cut.cells() > 1;
}

inline bool has_odd_period(const Decomposition& tiles) {
  return is_odd_period(tiles.x) || is_odd_period(tiles.y);
}

// The finest level has no room for weights of its own, so it damps the cells at those ends.
inline Relaxation relaxation_of_cells(const Decomposition& tiles, int half_sweep) {
  const auto between_ends = [](const Partition& cut) {
    return is_odd_period(cut) ? Range{1, cut.cells() - 1} : unbounded;
  };
  constexpr double damped = 2.0 / 3;
  return {
      omegas_of_cells[half_sweep], {between_ends(tiles.x), between_ends(tiles.y)}, damped, damped};
}

// Picks the levels that take a K-cycle. Each doubles the visits to all below it, so the unknowns
// must have fallen by more than that. Every second level will do, but for a graph that is nearly a
// tree, as in a maze.
class KrylovLevels {
 public:
  explicit KrylovLevels(std::int64_t finest_cells) : unknowns_at_last_(finest_cells) {}

  // For each coarse level in order. Its links count at both ends.
  bool takes_next(std::int64_t unknowns, std::int64_t links) {
    constexpr std::int64_t fewest_unknowns = 40;
    const int least_gap = links < 3 * unknowns ? 1 : 2;
    if (++levels_since_last_ < least_gap || 3 * unknowns > unknowns_at_last_ ||
        unknowns < fewest_unknowns)
      return false;
    levels_since_last_ = 0;
    unknowns_at_last_ = unknowns;
    return true;
  }

 private:
  int levels_since_last_ = 0;
  std::int64_t unknowns_at_last_;
};

}  // namespace halolab::aggregation
