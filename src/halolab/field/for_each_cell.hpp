#pragma once

#include <Kokkos_Core.hpp>

#include "halolab/field/field.hpp"

// Promises that a loop's turns are independent, so that it vectorises without aliasing checks.
#if defined(__CUDACC__)
#define HALOLAB_INDEPENDENT
#elif defined(__clang__)
#define HALOLAB_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define HALOLAB_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace halolab {

// Below this many cells, waking a CPU's other threads costs more than they save.
inline constexpr int cells_worth_threads = 8192;

namespace detail {

template <class Body>
struct CellLoop {
  Box box;
  Body body;

  // On a CPU, one row.
  KOKKOS_INLINE_FUNCTION void operator()(int row) const {
    Body local = body;  // a copy stays in registers, though with GCC only if it is not const
    const Range columns = box.x;
    const int j = box.y.begin + row;
    HALOLAB_INDEPENDENT
    for (int i = columns.begin; i < columns.end; ++i) local(i, j);
  }
  // On a GPU, one cell.
  KOKKOS_INLINE_FUNCTION void operator()(int column, int row) const {
    body(box.x.begin + column, box.y.begin + row);
  }
};

}  // namespace detail

// Calls `body(i, j)` for every cell of the box, in any order. On a GPU it returns at once.
template <class Body>
void for_each_cell(const char* label, const Box& box, const Body& body) {
  if (box.empty()) return;
  const detail::CellLoop<Body> loop{box, body};
  if constexpr (!on_host) {
    using XFastest = Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
    const int width = box.x.size() > 32 ? 64 : 8;
    const Kokkos::MDRangePolicy<Execution, XFastest, Kokkos::IndexType<int>, LightWeight> policy(
        {0, 0}, {box.x.size(), box.y.size()}, {width, 256 / width});
    Kokkos::parallel_for(label, policy, loop);
  } else if (box.cells() >= cells_worth_threads) {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Execution>(0, box.y.size()), loop);
  } else {
    for (int row = 0; row < box.y.size(); ++row) loop(row);
  }
}

// Waits for the device, as MPI and clocks must. Kernels on a CPU are done when they return.
inline void finish_kernels() {
  if constexpr (!on_host) Kokkos::fence();
}

}  // namespace halolab
