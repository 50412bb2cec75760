#include "halolab/mpi/lifetime.hpp"

#include "halolab/error.hpp"

namespace halolab::mpi {

bool has_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

void require_running() {
  if (!has_started()) throw Error(Fault::input, "MPI must be initialised before halolab is used");
  if (has_ended()) throw Error(Fault::input, "MPI has been finalised, so halolab cannot be used");
}

void require_usable(MPI_Comm comm) {
  require_running();
  if (comm == MPI_COMM_NULL) throw Error(Fault::input, "the communicator is MPI_COMM_NULL");
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
int at_finalize(MPI_Comm_delete_attr_function* action, void* state) noexcept {
  int key = MPI_KEYVAL_INVALID;
  int status = MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, action, &key, nullptr);
  if (status != MPI_SUCCESS) return status;
  status = MPI_Comm_set_attr(MPI_COMM_SELF, key, state);
  MPI_Comm_free_keyval(&key);
  return status;
}

}  // namespace halolab::mpi
