#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "halolab/field/for_each_cell.hpp"

namespace halolab {

// How many of the host's threads are worth waking for so many items, with so many cells in all.
inline int threads_for(int items, std::int64_t cells) {
  if (detail::has_own_band) return 1;
  const std::int64_t threads = Kokkos::DefaultHostExecutionSpace().concurrency();
  const std::int64_t worthwhile = 2 * cells / cells_worth_threads;
  return static_cast<int>(
      std::max(std::int64_t{1}, std::min({threads, worthwhile, std::int64_t{items}})));
}

inline int bands_of(const Box& box) { return threads_for(box.y.size(), box.cells()); }

// Gives each of so many threads a run of the items, and calls `work(run, thread)`.
template <class Work>
void share_among_threads(const char* label, const Range& items, int threads, const Work& work) {
  if (threads == 1) return work(items, 0);
  using Host = Kokkos::DefaultHostExecutionSpace;
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Host>(0, threads), [&](int thread) {
    detail::has_own_band = true;
    work(share(items, threads, thread), thread);
    detail::has_own_band = false;
  });
  Host().fence();
}

// Gives each CPU thread a band of the box's rows, and joins what `work(band)` returns.
template <class Result, class Work>
Result join_over_bands(const char* label, const Box& box, const Work& work) {
  if (box.empty()) return {};
  const int bands = bands_of(box);
  if (bands == 1) return work(box);

  std::vector<Result> results(bands);
  share_among_threads(label, box.y, bands, [&](const Range& rows, int band) {
    results[band] = work({box.x, rows});
  });
  for (int band = 1; band < bands; ++band) results[0].join(results[band]);
  return std::move(results[0]);
}

template <class Work>
void for_each_band(const char* label, const Box& box, const Work& work) {
  struct Nothing {
    void join(const Nothing&) {}
  };
  join_over_bands<Nothing>(label, box, [&](const Box& band) {
    work(band);
    return Nothing{};
  });
}

}  // namespace halolab
