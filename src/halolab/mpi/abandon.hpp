#pragma once

#include <new>
#include <tuple>
#include <utility>

namespace halolab::mpi {

// Leaks what `owner` holds. After an error that is the only safe end for memory that MPI may still
// touch, and for an object whose release would wait for ranks that know nothing of the error.
template <class Owner>
void abandon(Owner& owner) noexcept {
  std::ignore = new (std::nothrow) Owner(std::move(owner));
}

}  // namespace halolab::mpi
