#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "halolab/field/bands.hpp"

namespace halolab {
namespace detail {

template <class Total, class Body>
struct CellReduction {
  using value_type = Total;
  static constexpr int warp = 32;
  static constexpr int cells_a_thread = 8;

  Box box;
  Body body;

  KOKKOS_INLINE_FUNCTION Total along(int j, int begin, int end, int step) const {
    Body local = body;
    Total total = Total::of_row(j);
    HALOLAB_INDEPENDENT
    for (int i = begin; i < end; i += step) local(i, j, total);
    return total;
  }

  // On a GPU, each warp takes a stretch of one row.
  KOKKOS_INLINE_FUNCTION int threads_a_row() const {
    return ((box.x.size() - 1) / (warp * cells_a_thread) + 1) * warp;
  }
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread, Total& total) const {
    const int row = static_cast<int>(thread / threads_a_row());
    const int lane = static_cast<int>(thread - std::int64_t{row} * threads_a_row());
    const int first = box.x.begin + lane / warp * warp * cells_a_thread;
    const Range stretch = Range{first, first + warp * cells_a_thread}.within(box.x);
    total.join(along(box.y.begin + row, first + lane % warp, stretch.end, warp));
  }
  KOKKOS_INLINE_FUNCTION void init(Total& total) const { total = {}; }
  KOKKOS_INLINE_FUNCTION void join(Total& total, const Total& other) const { total.join(other); }
};

}  // namespace detail

// Calls `body(i, j, total)` for every cell of the box, where `total` is a `Total::of_row(j)` that
// some cells of the row share, and joins the totals. Totals that work in integers vectorise, and
// come out the same in any order.
template <class Total, class Body>
Total reduce_cells(const char* label, const Box& box, const Body& body) {
  const detail::CellReduction<Total, Body> reduction{box, body};
  if constexpr (on_host) {
    return join_over_bands<Total>(label, box, [&](const Box& band) {
      Total total;
      for (int j = band.y.begin; j < band.y.end; ++j) {
        total.join(reduction.along(j, band.x.begin, band.x.end, 1));
      }
      return total;
    });
  } else {
    Total total;
    if (box.empty()) return total;
    const Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>, LightWeight> threads(
        0, std::int64_t{reduction.threads_a_row()} * box.y.size());
    Kokkos::parallel_reduce(label, threads, reduction, total);
    return total;
  }
}

}  // namespace halolab
