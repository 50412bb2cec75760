#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "halolab/field/largest.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// The lowest and the highest of some values. The default holds none.
struct Extent {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();

  bool empty() const { return lowest > highest; }
  double range() const { return empty() ? 0.0 : highest - lowest; }
  double magnitude() const { return empty() ? 0.0 : std::max(-lowest, highest); }
  void add(double value) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  void join(const Extent& other) {
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
  }
  // Collective.
  Extent over(const mpi::Communicator& comm) const {
    std::array ends{-lowest, highest};
    comm.allreduce(ends.data(), ends.size(), MPI_DOUBLE, MPI_MAX);
    return {-ends[0], ends[1]};
  }
};

// Collective. As Extent::over for each, in one reduction.
inline void join_over_ranks(const mpi::Communicator& comm, std::vector<Extent>& extents) {
  std::vector<double> ends;
  for (const Extent& extent : extents) ends.insert(ends.end(), {-extent.lowest, extent.highest});
  comm.allreduce(ends.data(), static_cast<int>(ends.size()), MPI_DOUBLE, MPI_MAX);
  for (std::size_t n = 0; n < extents.size(); ++n) extents[n] = {-ends[2 * n], ends[2 * n + 1]};
}

namespace detail {

// Doubles as integers in the same order, whose least and greatest vectorise without fast-math.
struct OrderedEnds {
  std::int64_t least = INT64_MAX;
  std::int64_t greatest = INT64_MIN;

  // It is its own inverse.
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t ordered(std::int64_t bits) {
    return bits < 0 ? bits ^ INT64_MAX : bits;
  }
  KOKKOS_FORCEINLINE_FUNCTION static OrderedEnds of_row(int) { return {}; }
  KOKKOS_FORCEINLINE_FUNCTION void join(const OrderedEnds& other) {
    least = other.least < least ? other.least : least;
    greatest = other.greatest > greatest ? other.greatest : greatest;
  }
};

}  // namespace detail

// A sample of one row in so many costs next to nothing beside a pass over a field.
inline constexpr int rows_a_sample = 64;

struct EveryCell {
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int, int) const { return true; }
};

// The extent of `term(i, j)` over all ranks' boxes, where `count(i, j)` holds and j is a multiple
// of `stride`. A NaN makes it endless.
template <class Term, class Count = EveryCell>
Extent extent_of(const mpi::Communicator& comm, const Box& box, const Term& term, int stride = 1,
                 const Count& count = {}) {
  using detail::OrderedEnds;
  const Range rows{(box.y.begin + stride - 1) / stride, (box.y.end + stride - 1) / stride};
  const OrderedEnds ends = reduce_cells<OrderedEnds>(
      "halolab::field::extent", {box.x, rows}, KOKKOS_LAMBDA(int i, int row, OrderedEnds& total) {
        const std::int64_t key = OrderedEnds::ordered(bits_of(term(i, row * stride)));
        const bool counts = count(i, row * stride);
        total.join({counts ? key : INT64_MAX, counts ? key : INT64_MIN});
      });
  Extent mine;
  if (ends.least > ends.greatest) return mine.over(comm);
  for (const std::int64_t key : {ends.least, ends.greatest}) {
    const auto value = __builtin_bit_cast(double, OrderedEnds::ordered(key));
    std::isnan(value) ? void(mine = {-INFINITY, INFINITY}) : mine.add(value);
  }
  return mine.over(comm);
}

}  // namespace halolab
