#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <vector>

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

struct Block {
  MPI_Aint offset;
  int count;
  MPI_Datatype type;
};

// The committed type of these blocks, in this order.
inline Datatype joined(const std::vector<Block>& blocks) {
  std::vector<MPI_Aint> offsets;
  std::vector<int> counts;
  std::vector<MPI_Datatype> types;
  for (const Block& block : blocks) {
    offsets.push_back(block.offset);
    counts.push_back(block.count);
    types.push_back(block.type);
  }
  Datatype type;
  check(MPI_Type_create_struct(static_cast<int>(blocks.size()), counts.data(), offsets.data(),
                               types.data(), type.out()));
  check(MPI_Type_commit(type.out()));
  return type;
}

}  // namespace halolab::mpi
