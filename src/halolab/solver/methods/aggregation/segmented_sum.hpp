#pragma once

#include <vector>

#include "halolab/field/array.hpp"
#include "halolab/solver/operator/cell_order.hpp"

namespace halolab::aggregation {

// Adds terms to their targets on a GPU, in a fixed order and without atomics. A thread takes a few
// terms at most, however many a target has: the sums of a long segment's pieces are the terms of
// the next tier.
class SegmentedSum {
 public:
  struct Piece {
    Range terms;
    int result;  // a target, or one of the next tier's terms
    bool is_whole;
  };

  SegmentedSum() = default;
  // The target of each term. Those of one target follow each other.
  explicit SegmentedSum(std::vector<int> targets);

  // sums[target of n] += term(n)
  template <class Term>
  void add(const Term& term, double* sums) const {
    if (tiers_.empty()) return;
    add_tier(tiers_.front(), term, sums);
    add_later_tiers(sums);
  }

  // These two are public only because nvcc allows no kernel in a private function.
  struct Tier {
    DeviceArray<Piece> pieces;
    DeviceArray<double> partial_sums;
  };

  template <class Term>
  static void add_tier(const Tier& tier, Term term, double* sums) {
    const Piece* pieces = tier.pieces.data();
    double* partial_sums = tier.partial_sums.data();
    for_each_index(
        "halolab::aggregation::segments", {0, static_cast<int>(tier.pieces.size())},
        KOKKOS_LAMBDA(int n) {
          const Piece piece = pieces[n];
          double& result = (piece.is_whole ? sums : partial_sums)[piece.result];
          double sum = piece.is_whole ? result : 0.0;
          for (int each = piece.terms.begin; each < piece.terms.end; ++each) sum += term(each);
          result = sum;
        });
  }

 private:
  void add_later_tiers(double* sums) const;

  std::vector<Tier> tiers_;
};

}  // namespace halolab::aggregation
