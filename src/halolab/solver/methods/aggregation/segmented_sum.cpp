#include "halolab/solver/methods/aggregation/segmented_sum.hpp"

#include <algorithm>
#include <utility>

namespace halolab::aggregation {
namespace {

constexpr int terms_a_thread = 8;

struct PartialSum {
  const double* sums;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int n) const { return sums[n]; }
};

}  // namespace

SegmentedSum::SegmentedSum(std::vector<int> targets) {
  while (!targets.empty()) {
    std::vector<Piece> pieces;
    std::vector<int> next_targets;
    for (Range segment; segment.end < std::ssize(targets);) {
      segment.begin = segment.end;
      const int target = targets[segment.begin];
      while (segment.end < std::ssize(targets) && targets[segment.end] == target) ++segment.end;
      if (segment.size() <= terms_a_thread) {
        pieces.push_back({segment, target, true});
        continue;
      }
      for (int first = segment.begin; first < segment.end; first += terms_a_thread) {
        pieces.push_back({segment.within({first, first + terms_a_thread}),
                          static_cast<int>(next_targets.size()), false});
        next_targets.push_back(target);
      }
    }
    tiers_.push_back({to_device(make_array("pieces", pieces)),
                      make_unset_array<double, Memory>("partial sums", next_targets.size())});
    targets = std::move(next_targets);
  }
}

void SegmentedSum::add_later_tiers(double* sums) const {
  for (std::size_t n = 1; n < tiers_.size(); ++n)
    add_tier(tiers_[n], PartialSum{tiers_[n - 1].partial_sums.data()}, sums);
}

}  // namespace halolab::aggregation
