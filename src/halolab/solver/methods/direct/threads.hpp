#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>

#include "halolab/field/for_each_cell.hpp"

namespace halolab::direct {

// How many of the host's threads are worth waking for so many items of so many cells.
inline int threads_for(int items, std::int64_t cells_each) {
  const std::int64_t worthwhile = 2 * cells_each * items / cells_worth_threads;
  const std::int64_t threads = Kokkos::DefaultHostExecutionSpace().concurrency();
  return static_cast<int>(
      std::max(std::int64_t{1}, std::min({threads, worthwhile, std::int64_t{items}})));
}

// Calls `work(item, thread)`, and gives each of so many threads a run of the items.
template <class Work>
void share_among_threads(const char* label, const Range& items, int threads, const Work& work) {
  const auto run = [&](int thread) {
    const Range own = share(items, threads, thread);
    for (int item = own.begin; item < own.end; ++item) work(item, thread);
  };
  if (threads == 1) return run(0);
  const Kokkos::DefaultHostExecutionSpace host;
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, threads),
                       run);
  host.fence();
}

}  // namespace halolab::direct
