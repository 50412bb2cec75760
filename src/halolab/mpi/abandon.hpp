#pragma once

#include <new>
#include <tuple>
#include <utility>

#include "halolab/mpi/handle.hpp"

namespace halolab::mpi {

// Leaks what `owner` holds. After an error that is the only safe end for memory that MPI may still
// touch, and for an object whose release would wait for ranks that know nothing of the error.
template <class Owner>
void abandon(Owner& owner) noexcept {
  std::ignore = new (std::nothrow) Owner(std::move(owner));
}

// A window cannot simply leak: MPICH over UCX crashes in MPI_Finalize while one is open. So this
// leaves it for that call to free, which a rank with an error of its own alone never reaches.
void free_in_finalize(Window window) noexcept;

}  // namespace halolab::mpi
