#pragma once

#include "halolab/field/exact_sum.hpp"

namespace halolab {

// Collective. Of the first vector with each of the others. `unit` scales every factor, to keep the
// products from overflowing or underflowing. The largest of those is about `expected`.
template <int count>
Sums<count> dot_products(const mpi::Communicator& comm, const Box& box, double unit, Cells first,
                         Kokkos::Array<Cells, count> others, double expected = 0.0) {
  const auto terms = KOKKOS_LAMBDA(int i, int j) {
    Kokkos::Array<double, count> products;
    for (int n = 0; n < count; ++n) products[n] = (unit * first(i, j)) * (unit * others[n](i, j));
    return products;
  };
  return exact_sums<count>("halolab::dot_products", comm, box, terms, expected);
}

}  // namespace halolab
