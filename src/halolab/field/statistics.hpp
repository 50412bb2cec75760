#pragma once

#include <cstdint>

#include "halolab/field/field.hpp"
#include "halolab/field/largest.hpp"
#include "halolab/mpi/communicator.hpp"

// Figures of a whole field. All are collective, and the same bits on any decomposition.
namespace halolab {

double max_magnitude(const mpi::Communicator& comm, const Field& field);
double sum_of_magnitudes(const mpi::Communicator& comm, const Field& field);

struct Totals {
  double sum = 0.0;
  double sum_of_magnitudes = 0.0;
  double max_magnitude = 0.0;
  Largest own_largest{};  // in this rank's tile
};

// Usually in a single pass, whose sums hold each cell to 40 bits or more of the largest.
Totals totals_of(const mpi::Communicator& comm, const Field& field);

// A hash of every cell's bits and position.
std::uint64_t checksum(const mpi::Communicator& comm, const Field& field);

// a - b, into a field that may be one of them. Not collective.
void store_difference(const Field& a, const Field& b, const Field& result);

}  // namespace halolab
