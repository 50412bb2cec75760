#include "halolab/field/statistics.hpp"

#include <cmath>

#include "halolab/field/exact_sum.hpp"
#include "halolab/field/extent.hpp"
#include "halolab/field/hash.hpp"

namespace halolab {

double max_magnitude(const mpi::Communicator& comm, const Field& field) {
  return comm.reduced(largest("halolab::field::max", field.tile(), field.cells()).value(), MPI_MAX);
}

double sum_of_magnitudes(const mpi::Communicator& comm, const Field& field) {
  const Cells cells = field.cells();
  const auto magnitude = KOKKOS_LAMBDA(int i, int j) { return fabs(cells(i, j)); };
  return exact_sum("halolab::field::sum_of_magnitudes", comm, field.tile(), magnitude).value;
}

Totals totals_of(const mpi::Communicator& comm, const Field& field) {
  const Cells cells = field.cells();
  const auto terms = KOKKOS_LAMBDA(int i, int j) {
    return Kokkos::Array<double, 2>{cells(i, j), fabs(cells(i, j))};
  };
  const Extent sample = extent_of(comm, field.tile(), cells, rows_a_sample);
  const auto [sums, largest_term, own_largest] =
      exact_sums<2>("halolab::field::totals", comm, field.tile(), terms, sample.magnitude());
  return {sums[0], sums[1], largest_term, own_largest};
}

std::uint64_t checksum(const mpi::Communicator& comm, const Field& field) {
  const Cells cells = field.cells();
  const Hash mine = reduce_cells<Hash>(
      "halolab::field::checksum", field.tile(), KOKKOS_LAMBDA(int i, int j, Hash& hash) {
        hash.value += scrambled(hash_of_cell(i, j) ^ bits_of(cells(i, j)));
      });
  return comm.reduced(mine.value, MPI_SUM);
}

void store_difference(const Field& a, const Field& b, const Field& result) {
  const Cells first = a.cells();
  const Cells second = b.cells();
  store_terms(
      a.tile(), KOKKOS_LAMBDA(int i, int j) { return first(i, j) - second(i, j); }, result.cells());
}

}  // namespace halolab
