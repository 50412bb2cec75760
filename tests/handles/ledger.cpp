#include "handles/ledger.hpp"

#include <mpi.h>

namespace halolab::testing {
namespace {

HandleCounts created;
HandleCounts freed;

int count_if_done(int status, int& count) {
  if (status == MPI_SUCCESS) ++count;
  return status;
}

int new_type(int status) { return count_if_done(status, created.datatypes); }
int new_other(int status) { return count_if_done(status, created.others); }
int freed_other(int status) { return count_if_done(status, freed.others); }

// A rank that a new communicator leaves out has nothing to free.
int new_comm(int status, const MPI_Comm* comm) {
  return *comm == MPI_COMM_NULL ? status : count_if_done(status, created.communicators);
}

}  // namespace

HandleCounts handles_created() { return created; }

HandleCounts handles_alive() {
  return {created.datatypes - freed.datatypes, created.communicators - freed.communicators,
          created.others - freed.others};
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names.
extern "C" {

int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype* type) {
  return new_type(PMPI_Type_contiguous(count, old, type));
}
int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype* type) {
  return new_type(PMPI_Type_vector(count, length, stride, old, type));
}
int MPI_Type_create_subarray(int rank, const int* sizes, const int* extents, const int* starts,
                             int order, MPI_Datatype old, MPI_Datatype* type) {
  return new_type(PMPI_Type_create_subarray(rank, sizes, extents, starts, order, old, type));
}
int MPI_Type_create_struct(int count, const int* lengths, const MPI_Aint* offsets,
                           const MPI_Datatype* parts, MPI_Datatype* type) {
  return new_type(PMPI_Type_create_struct(count, lengths, offsets, parts, type));
}
int MPI_Type_create_resized(MPI_Datatype old, MPI_Aint start, MPI_Aint extent, MPI_Datatype* type) {
  return new_type(PMPI_Type_create_resized(old, start, extent, type));
}
int MPI_Type_dup(MPI_Datatype old, MPI_Datatype* type) {
  return new_type(PMPI_Type_dup(old, type));
}
int MPI_Type_free(MPI_Datatype* type) {
  return count_if_done(PMPI_Type_free(type), freed.datatypes);
}

int MPI_Comm_dup(MPI_Comm old, MPI_Comm* comm) { return new_comm(PMPI_Comm_dup(old, comm), comm); }
int MPI_Comm_idup(MPI_Comm old, MPI_Comm* comm, MPI_Request* request) {
  return count_if_done(PMPI_Comm_idup(old, comm, request), created.communicators);
}
int MPI_Comm_split(MPI_Comm old, int colour, int key, MPI_Comm* comm) {
  return new_comm(PMPI_Comm_split(old, colour, key, comm), comm);
}
int MPI_Comm_split_type(MPI_Comm old, int kind, int key, MPI_Info info, MPI_Comm* comm) {
  return new_comm(PMPI_Comm_split_type(old, kind, key, info, comm), comm);
}
int MPI_Comm_create(MPI_Comm old, MPI_Group group, MPI_Comm* comm) {
  return new_comm(PMPI_Comm_create(old, group, comm), comm);
}
int MPI_Comm_create_group(MPI_Comm old, MPI_Group group, int tag, MPI_Comm* comm) {
  return new_comm(PMPI_Comm_create_group(old, group, tag, comm), comm);
}
int MPI_Dist_graph_create_adjacent(MPI_Comm old, int in, const int* sources, const int* in_weights,
                                   int out, const int* targets, const int* out_weights,
                                   MPI_Info info, int reorder, MPI_Comm* comm) {
  return new_comm(PMPI_Dist_graph_create_adjacent(old, in, sources, in_weights, out, targets,
                                                  out_weights, info, reorder, comm),
                  comm);
}
int MPI_Comm_free(MPI_Comm* comm) {
  return count_if_done(PMPI_Comm_free(comm), freed.communicators);
}

int MPI_Comm_group(MPI_Comm comm, MPI_Group* group) {
  return new_other(PMPI_Comm_group(comm, group));
}
int MPI_Group_incl(MPI_Group old, int count, const int* ranks, MPI_Group* group) {
  return new_other(PMPI_Group_incl(old, count, ranks, group));
}
int MPI_Group_free(MPI_Group* group) { return freed_other(PMPI_Group_free(group)); }

int MPI_Win_create(void* base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm,
                   MPI_Win* window) {
  return new_other(PMPI_Win_create(base, size, unit, info, comm, window));
}
int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void* base,
                     MPI_Win* window) {
  return new_other(PMPI_Win_allocate(size, unit, info, comm, base, window));
}
int MPI_Win_allocate_shared(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void* base,
                            MPI_Win* window) {
  return new_other(PMPI_Win_allocate_shared(size, unit, info, comm, base, window));
}
int MPI_Win_free(MPI_Win* window) { return freed_other(PMPI_Win_free(window)); }

int MPI_Op_create(MPI_User_function* function, int commutes, MPI_Op* operation) {
  return new_other(PMPI_Op_create(function, commutes, operation));
}
int MPI_Op_free(MPI_Op* operation) { return freed_other(PMPI_Op_free(operation)); }

int MPI_Send_init(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  return new_other(PMPI_Send_init(data, count, type, peer, tag, comm, request));
}
int MPI_Recv_init(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  return new_other(PMPI_Recv_init(data, count, type, peer, tag, comm, request));
}
int MPI_Request_free(MPI_Request* request) { return freed_other(PMPI_Request_free(request)); }

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace halolab::testing
