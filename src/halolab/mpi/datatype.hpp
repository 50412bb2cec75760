#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "halolab/mesh/box.hpp"
#include "halolab/mpi/handle.hpp"

namespace halolab::mpi {

template <class T>
MPI_Datatype type_of() {
  if constexpr (std::is_same_v<T, double>) {
    return MPI_DOUBLE;
  } else if constexpr (std::is_same_v<T, int>) {
    return MPI_INT;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return MPI_INT64_T;
  } else {
    static_assert(std::is_same_v<T, std::uint64_t>);
    return MPI_UINT64_T;
  }
}

// The committed type of `part` inside a row-major array that holds the cells of `whole`.
inline Datatype subarray(const Box& whole, const Box& part, MPI_Datatype element = MPI_DOUBLE) {
  const std::array sizes{whole.y.size(), whole.x.size()};
  const std::array extents{part.y.size(), part.x.size()};
  const std::array starts{part.y.begin - whole.y.begin, part.x.begin - whole.x.begin};
  Datatype type;
  check(MPI_Type_create_subarray(2, sizes.data(), extents.data(), starts.data(), MPI_ORDER_C,
                                 element, type.out()));
  check(MPI_Type_commit(type.out()));
  return type;
}

}  // namespace halolab::mpi
