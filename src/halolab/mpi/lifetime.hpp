#pragma once

#include <mpi.h>

// The start and the end of MPI, for a library that does not own them.
namespace halolab::mpi {

bool has_started();
bool has_ended();

// These throw where MPI itself would abort the caller's program.
void require_running();
void require_usable(MPI_Comm comm);

// MPI_Finalize calls `action` while MPI still works, with `state` as its third argument. The last
// action to be added comes first. Returns MPI's status.
int at_finalize(MPI_Comm_delete_attr_function* action, void* state = nullptr) noexcept;

}  // namespace halolab::mpi
