#include "halolab/mpi/abandon.hpp"

#include "halolab/mpi/lifetime.hpp"

namespace halolab::mpi {

void free_in_finalize(Window window) noexcept {
  const auto release = [](MPI_Comm, int, void* kept, void*) {
    delete static_cast<Window*>(kept);
    return MPI_SUCCESS;
  };
  at_finalize(release, new (std::nothrow) Window(std::move(window)));
}

}  // namespace halolab::mpi
