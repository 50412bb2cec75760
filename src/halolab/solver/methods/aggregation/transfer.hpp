#pragma once

#include <vector>

#include "halolab/field/largest.hpp"
#include "halolab/solver/methods/aggregation/lineage.hpp"
#include "halolab/solver/methods/aggregation/segmented_sum.hpp"

namespace halolab::aggregation {

// Restriction to a level, and prolongation from it. `Values` give the finer level's first unknowns
// by pair, parity and row, and `which` is the set of each block's cells that take part.
class Transfer {
 public:
  explicit Transfer(const Lineage& lineage);

  // The first of these serves a chain, and sets the sums of the blocks' first unknowns and
  // splinters. Once it has had all blocks, the second adds the strays, for whose further parents
  // the caller has set zeros.
  template <class Values>
  void restrict_blocks(const Box& blocks, int which, Values values, double* sums) const {
    const BasicCells<const int> children = children_of_firsts_;
    for (const auto& [order, first] : homes_) {
      double* const home = sums + first;
      for_each_site(
          "halolab::aggregation::restrict", order, blocks.within(order.tile()),
          KOKKOS_LAMBDA(const Site& at) {
            home[at.own] = sum_of(values, at.i, at.j, which & children(at.i, at.j));
          });
    }
    const Splinter* splinters = splinters_.data();
    const Range columns = blocks.x;
    for_each_index(
        "halolab::aggregation::restrict", splinters_in(blocks), KOKKOS_LAMBDA(int n) {
          const Splinter each = splinters[n];
          if (columns.contains(each.i))
            sums[each.unknown] = sum_of(values, each.i, each.j, which & each.children);
        });
  }
  void restrict_strays(const double* values, double* sums) const;

  // These add each parent's correction to its children, and can come in either order.
  template <class Values>
  void prolong_to_cells(const Box& cells, int which, const double* corrections,
                        Values values) const {
    const BasicCells<const int> children = children_of_firsts_;
    for (const auto& each : homes_) {
      const CellOrder order = each.order;
      const double* const home = corrections + each.first;
      const Box some = cells.within(cells_of(order.tile()));
      for (int child = 0; child < 4; ++child) {
        if ((which >> child & 1) == 0) continue;
        const int x = child & 1;
        const int y = child >> 1;
        for_each_cell_in_pairs(
            "halolab::aggregation::prolong", {pairs_in(some.x, x), pairs_in(some.y, y)},
            KOKKOS_LAMBDA(int pair, int parity, int j) {
              const int i = 2 * pair + parity;
              const double correction = home[order.place(pair, parity, j)];
              values(i, x, 2 * j + y) += if_child(children(i, j), x, y, correction);
            });
      }
    }
    prolong_splinters(cells, which, corrections, values);
  }
  void prolong_to_strays(const double* corrections, double* values) const;

  // The rest is public only because nvcc allows no kernel in a private function.
  template <class Values>
  void prolong_splinters(Box cells, int which, const double* corrections, Values values) const {
    const Splinter* splinters = splinters_.data();
    for_each_index(
        "halolab::aggregation::prolong", splinters_in(blocks_touching(cells)),
        KOKKOS_LAMBDA(int n) {
          const Splinter each = splinters[n];
          const double correction = corrections[each.unknown];
          for (int child = 0; child < 4; ++child) {
            const int x = child & 1;
            const int j = 2 * each.j + (child >> 1);
            // A CPU adds a zero sooner than it recovers from a branch. On a GPU that would race.
            if ((which >> child & 1) != 0 && cells.contains(2 * each.i + x, j) &&
                (on_host || (each.children >> child & 1) != 0))
              values(each.i, x, j) += if_child(each.children, x, j & 1, correction);
          }
        });
  }

  KOKKOS_FORCEINLINE_FUNCTION static double if_child(int children, int x, int y, double value) {
    const std::int64_t mask = -std::int64_t{children >> (2 * y + x) & 1};
    return double_of(bits_of(value) & mask);
  }
  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION static double sum_of(const Values& values, int i, int j,
                                                   int children) {
    const auto term = [&](int x, int y) {
      // A GPU may be working the values out, which it must not do beyond the grid.
      if (!on_host && (children >> (2 * y + x) & 1) == 0) return 0.0;
      return if_child(children, x, y, values(i, x, 2 * j + y));
    };
    return (term(0, 0) + term(1, 0)) + (term(0, 1) + term(1, 1));
  }

 private:
  struct Places {
    CellOrder order;
    int first;
  };

  // Those of the blocks' rows.
  Range splinters_in(const Box& blocks) const {
    if (blocks.empty()) return {};
    return {first_splinter_[blocks.y.begin - first_row_],
            first_splinter_[blocks.y.end - first_row_]};
  }

  std::vector<Places> homes_;
  DeviceArray<int> children_memory_;
  BasicCells<const int> children_of_firsts_;
  DeviceArray<Splinter> splinters_;
  int first_row_;
  std::vector<int> first_splinter_;  // by row, and one more
  DeviceArray<Stray> strays_;
  SegmentedSum sums_of_strays_;  // only on a GPU
};

}  // namespace halolab::aggregation
