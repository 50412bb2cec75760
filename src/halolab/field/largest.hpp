#pragma once

#include <Kokkos_Core.hpp>
#include <climits>
#include <cstdint>
#include <cstring>

#include "halolab/field/reduce_cells.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

KOKKOS_FORCEINLINE_FUNCTION std::int64_t bits_of(double value) {
  std::int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

KOKKOS_FORCEINLINE_FUNCTION double double_of(std::int64_t bits) {
  double value = 0.0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// The largest magnitude, and the lowest row that has it. Magnitudes order as their bits do, which
// vectorises without fast-math and lets no NaN slip through: it counts as infinity.
struct Largest {
  std::int64_t bits = 0;
  int row = INT_MAX;

  KOKKOS_FORCEINLINE_FUNCTION static Largest of_row(int j) { return {0, j}; }
  KOKKOS_FORCEINLINE_FUNCTION void add(double term) {
    const std::int64_t magnitude = bits_of(term) & INT64_MAX;
    bits = magnitude > bits ? magnitude : bits;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t order() const {
    constexpr std::int64_t infinity = std::int64_t{0x7ff} << 52;
    return bits < infinity ? bits : infinity;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool beats(const Largest& other) const {
    return order() > other.order() || (order() == other.order() && row < other.row);
  }
  KOKKOS_FORCEINLINE_FUNCTION void join(const Largest& other) {
    if (other.beats(*this)) *this = other;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_reached_by(double term) const {
    return Largest{bits_of(term) & INT64_MAX}.order() == order();
  }
  double value() const { return double_of(order()); }
};

template <class Term>
Largest largest(const char* label, const Box& box, const Term& term) {
  return reduce_cells<Largest>(
      label, box, KOKKOS_LAMBDA(int i, int j, Largest& total) { total.add(term(i, j)); });
}

// The first cell of the box that has `peak`, its largest |term(i, j)|, on a grid `nx` cells wide.
template <class Term>
mpi::Located locate(const char* label, const Largest& peak, const Box& box, int nx,
                    const Term& term) {
  const Largest from_the_right = largest(
      label, {box.x, {peak.row, peak.row + 1}},
      KOKKOS_LAMBDA(int i, int j) { return peak.is_reached_by(term(i, j)) ? nx - i : 0.0; });
  return {peak.value(),
          std::int64_t{peak.row} * nx + nx - static_cast<int>(from_the_right.value())};
}

template <class Term>
mpi::Located locate_largest(const char* label, const Box& box, int nx, const Term& term) {
  return box.empty() ? mpi::Located{} : locate(label, largest(label, box, term), box, nx, term);
}

}  // namespace halolab
