#include "halolab/solver/methods/aggregation/transfer.hpp"

#include <algorithm>
#include <numeric>

#include "halolab/field/bands.hpp"

namespace halolab::aggregation {
namespace {

struct ValueOfStray {
  const Stray* strays;
  const double* values;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int n) const { return values[strays[n].child]; }
};

}  // namespace

Transfer::Transfer(const Lineage& lineage)
    : children_memory_(to_device(lineage.children_of_firsts.memory())),
      children_of_firsts_(BasicCells<const int>::over(children_memory_.data(), lineage.blocks)),
      splinters_(to_device(make_array("splinters", lineage.splinters))),
      first_row_(lineage.blocks.y.begin),
      first_splinter_(lineage.blocks.y.size() + 1, 0),
      strays_(to_device(make_array("strays", lineage.strays))) {
  for (const Home& home : lineage.homes) homes_.push_back({home.numbering.order(), home.first});
  for (const Splinter& splinter : lineage.splinters) ++first_splinter_[splinter.j - first_row_];
  std::exclusive_scan(first_splinter_.begin(), first_splinter_.end(), first_splinter_.begin(), 0);
  if (on_host) return;
  std::vector<int> parents;
  for (const Stray& stray : lineage.strays) parents.push_back(stray.parent);
  sums_of_strays_ = SegmentedSum(std::move(parents));
}

void Transfer::restrict_strays(const double* values, double* sums) const {
  const Stray* strays = strays_.data();
  if (!on_host) return sums_of_strays_.add(ValueOfStray{strays, values}, sums);
  const auto count = static_cast<int>(strays_.size());
  const auto next_parent_from = [&](int n) {
    while (n > 0 && n < count && strays[n].parent == strays[n - 1].parent) ++n;
    return n;
  };
  share_among_threads("halolab::aggregation::restrict", {0, count}, threads_for(count, count),
                      [&](const Range& some, int) {
                        const int end = next_parent_from(some.end);
                        for (int n = next_parent_from(some.begin); n < end; ++n)
                          sums[strays[n].parent] += values[strays[n].child];
                      });
}

void Transfer::prolong_to_strays(const double* corrections, double* values) const {
  const Stray* strays = strays_.data();
  const auto count = static_cast<int>(strays_.size());
  const auto add = KOKKOS_LAMBDA(int n) {
    values[strays[n].child] += corrections[strays[n].parent];
  };
  const char* const label = "halolab::aggregation::prolong";
  share_among_threads(label, {0, count}, on_host ? threads_for(count, count) : 1,
                      [&](const Range& some, int) { for_each_index(label, some, add); });
}

}  // namespace halolab::aggregation
