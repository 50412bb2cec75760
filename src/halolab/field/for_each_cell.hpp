#pragma once

#include <Kokkos_Core.hpp>

#include "halolab/field/field.hpp"
#include "halolab/field/rehearsal.hpp"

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

// Set while a thread works on a band of rows. Its loops then start no threads of their own.
inline thread_local bool has_own_band = false;

// With a stride of 2, it takes the cells whose i + j has the given parity.
template <int stride, class Body>
struct CellLoop {
  Box box;
  int parity;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION int first_in(int j) const {
    return box.x.begin + ((box.x.begin + j + parity) & (stride - 1));
  }
  // On a CPU, one row.
  KOKKOS_INLINE_FUNCTION void operator()(int row) const {
    Body local = body;  // a copy stays in registers, though with GCC only if it is not const
    const int j = box.y.begin + row;
    const int end = box.x.end;
    HALOLAB_INDEPENDENT
    for (int i = first_in(j); i < end; i += stride) local(i, j);
  }
  // On a GPU, one cell.
  KOKKOS_INLINE_FUNCTION void operator()(int column, int row) const {
#ifdef HALOLAB_REHEARSE_GPU
    const rehearsal::Thread thread;
#endif
    const int j = box.y.begin + row;
    const int i = first_in(j) + stride * column;
    if (i < box.x.end) body(i, j);
  }

  void launch(const char* label) const {
    if (box.empty()) return;
    if constexpr (!on_host) {
      using XFastest = Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
      const int columns = (box.x.size() + stride - 1) / stride;
      const int width = box.y.size() == 1 ? 256 : columns > 32 ? 64 : 8;
      const Kokkos::MDRangePolicy<Execution, XFastest, Kokkos::IndexType<int>, LightWeight> policy(
          {0, 0}, {columns, box.y.size()}, {width, 256 / width});
      Kokkos::parallel_for(label, policy, *this);
    } else if (box.cells() >= cells_worth_threads && !has_own_band) {
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Execution>(0, box.y.size()), *this);
    } else {
      for (int row = 0; row < box.y.size(); ++row) (*this)(row);
    }
  }
};

}  // namespace detail

// Calls `body(i, j)` for every cell of the box, in any order. On a GPU it returns at once.
template <class Body>
void for_each_cell(const char* label, const Box& box, const Body& body) {
  detail::CellLoop<1, Body>{box, 0, body}.launch(label);
}

enum class Colour { red, black };  // of cells with i + j even, and odd

// The same, for the cells of one colour.
template <class Body>
void for_each_cell(const char* label, const Box& box, Colour colour, const Body& body) {
  detail::CellLoop<2, Body>{box, static_cast<int>(colour), body}.launch(label);
}

template <class Term>
void store_terms(const Box& box, const Term& term, Cells out) {
  for_each_cell(
      "halolab::field::store", box, KOKKOS_LAMBDA(int i, int j) { out(i, j) = term(i, j); });
}

// Waits for the device, as MPI and clocks must. Kernels on a CPU are done when they return.
inline void finish_kernels() {
  if constexpr (!on_host) Kokkos::fence();
}

}  // namespace halolab
