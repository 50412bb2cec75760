#include "halolab/mpi/abandon.hpp"

namespace halolab::mpi {

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the last one first.
void free_in_finalize(Window window) noexcept {
  const auto release = [](MPI_Comm, int, void* kept, void*) {
    delete static_cast<Window*>(kept);
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, new (std::nothrow) Window(std::move(window)));
  MPI_Comm_free_keyval(&key);
}

}  // namespace halolab::mpi
