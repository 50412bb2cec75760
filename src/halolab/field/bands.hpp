#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "halolab/field/for_each_cell.hpp"

namespace halolab {

inline int bands_of(const Box& box) {
  if (detail::has_own_band) return 1;
  const std::int64_t threads = Kokkos::DefaultHostExecutionSpace().concurrency();
  const std::int64_t worthwhile = 2 * box.cells() / cells_worth_threads;
  return static_cast<int>(std::min({threads, worthwhile, std::int64_t{box.y.size()}}));
}

// Gives each CPU thread a band of the box's rows, and joins what `work(band)` returns.
template <class Result, class Work>
Result join_over_bands(const char* label, const Box& box, const Work& work) {
  if (box.empty()) return {};
  const int bands = bands_of(box);
  if (bands <= 1) return work(box);

  std::vector<Result> results(bands);
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, bands),
                       [&](int band) {
                         detail::has_own_band = true;
                         results[band] = work({box.x, share(box.y, bands, band)});
                         detail::has_own_band = false;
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
