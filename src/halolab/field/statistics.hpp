#pragma once

#include <cstdint>

#include "halolab/field/field.hpp"
#include "halolab/mpi/communicator.hpp"

// Figures of a whole field. All are collective, and the same bits on any decomposition.
namespace halolab {

double max_magnitude(const mpi::Communicator& comm, const Field& field);
double sum(const mpi::Communicator& comm, const Field& field);
double sum_of_magnitudes(const mpi::Communicator& comm, const Field& field);
double root_mean_square(const mpi::Communicator& comm, const Field& field);

struct Totals {
  double sum = 0.0;
  double sum_of_magnitudes = 0.0;
  double max_magnitude = 0.0;
};

// Usually in a single pass, whose sums hold each cell to 40 bits or more of the largest.
Totals totals_of(const mpi::Communicator& comm, const Field& field);

// A hash of every cell's bits and position.
std::uint64_t checksum(const mpi::Communicator& comm, const Field& field);

// Writes `from` less its mean into `to`, which may be the same field, and returns the mean.
double remove_mean(const mpi::Communicator& comm, const Field& from, const Field& to);

// A new field without a halo. Not collective.
Field difference(const Field& a, const Field& b);

}  // namespace halolab
