#pragma once

#include <cstdint>
#include <limits>

#include "halolab/mpi/communicator.hpp"

namespace halolab::mpi {

// A value and the cell that has it, as j * nx + i. The default loses to any cell.
struct Located {
  double value = -std::numeric_limits<double>::infinity();
  std::int64_t index = std::numeric_limits<std::int64_t>::max();

  // The order of MPI_MAXLOC: ties go to the lower index.
  constexpr bool beats(const Located& other) const {
    return value > other.value || (value == other.value && index < other.index);
  }
  constexpr void join(const Located& other) {
    if (other.beats(*this)) *this = other;
  }
};

// The largest value over all ranks, with its cell. NaN counts as infinity.
class MaxLocation {
 public:
  // MPI_MAXLOC carries only an int, so larger grids take an operation of our own.
  explicit MaxLocation(std::int64_t cells);

  Located operator()(const Communicator& comm, Located mine) const;

 private:
  void define_wide_reduction() const;

  bool wide_;
  // They are made on first use, since a process that works alone may have no MPI.
  mutable Datatype wide_type_;
  mutable Operation wide_operation_;
};

}  // namespace halolab::mpi
