#pragma once

#include "halolab/solver/level/level.hpp"

namespace halolab {

// Whatever knows which cells are connected.
class Connectivity {
 public:
  virtual ~Connectivity() = default;
  // Collective. Gives each cell the sum over its pocket, or zero if a sink or a wall holds its part
  // of the grid.
  virtual void sum_over_pockets(const Field& values, const Field& sums) = 0;
};

// The cells that a solve is about, as a kernel tests them.
struct LiveCells {
  Cells pocket_size{};  // without data, all are
  bool in_pockets = false;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int i, int j) const {
    return pocket_size.data == nullptr || pocket_size(i, j) == 0 ||
           (in_pockets && pocket_size(i, j) > 1);
  }
};

// The mean of a field over the pocket of each cell, and zero in a cell that has none.
struct PocketMeans {
  double everywhere = 0.0;
  Cells by_cell{};            // if it has data
  double largest_term = 0.0;  // in magnitude; known only without holes

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const {
    return by_cell.data != nullptr ? by_cell(i, j) : everywhere;
  }
};

// The magnitude of a pocket's total source, over the total of its magnitudes. The main pocket is
// all of a singular grid, or with holes the one that is larger than all others.
struct Imbalances {
  double of_main = 0.0;
  mpi::Located worst_other{};
};

// The null space of the operator. A pocket is a connected part of the grid that no wall or sink
// holds, so that its u is fixed only up to a constant: all of a singular grid, or what holes cut
// off. A hole is a pocket of one cell, and so is a cell of a region. Whatever takes a field is
// collective.
class Pockets {
 public:
  // `connectivity` is null unless there can be holes.
  Pockets(const Level& level, Connectivity* connectivity);

  bool has_holes() const { return connectivity_ != nullptr; }
  // Whether this solve has a pocket with a source. In all others u is zero, and stays so.
  bool have_null_space() const { return have_null_space_; }
  LiveCells live_cells() const { return {sizes_.cells(), have_null_space_}; }
  LiveCells held_cells() const { return {sizes_.cells(), false}; }

  // At the start of a solve: holes lose their source, and then their guess, which may be NaN.
  void require_points_outside_holes(const Forcing& forcing) const;
  bool close_holes(const Field& b) const;  // true if there are holes, and b had a source anywhere
  void find_sources(const Field& b);
  void zero_idle_cells(const Field& u) const;
  // Copies u, with NaN in the holes, or what `held` has there if it has data.
  void mark_holes(const Field& u, Cells held, const Field& marked) const;

  // Of the f that a weighted field such as b stands for. Valid until the next call. Without holes
  // it takes one reduction, if the largest magnitude is near `expected`.
  PocketMeans means_of(const Field& weighted, double expected = 0.0);
  // If any pocket floats freely, the first takes those means out, and returns that magnitude. The
  // second does the same for values that are not weighted, such as u.
  double balance(const Field& weighted, double expected = 0.0);
  void centre(const Field& values);

  // Only with holes. It spoils `magnitudes`, which brings that of the source in each cell.
  Imbalances imbalances(const Field& b, const Field& magnitudes);
  double weight_of_main_pocket() const { return main_weight_; }
  double value_in_main_pocket(const PocketMeans& means) const;

 private:
  template <class Term>
  PocketMeans means_of_terms(const Term& weighted, double expected);

  const Level& level_;
  Connectivity* connectivity_;
  bool have_null_space_;
  double main_size_ = 0.0;
  double main_weight_ = 0.0;
  Field sizes_;    // with holes: the cells in each cell's pocket
  Field weights_;  // and the sum of their weights
  Field sums_;
};

}  // namespace halolab
