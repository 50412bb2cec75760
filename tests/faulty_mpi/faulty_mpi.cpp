// Stands in front of the real MPI library, through its profiling interface, and has the one fault
// that $MPI_FAULT names. The end-to-end tests load it with LD_PRELOAD.
#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>
#include <vector>

namespace {

bool has_fault(std::string_view fault) {
  const char* chosen = std::getenv("MPI_FAULT");
  return chosen != nullptr && fault == chosen;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return size;
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

}  // namespace

// Parameters have the names that MPICH declares them with.
extern "C" {

// The last rank gets a tile that starts one element early.
int MPI_Scatterv(const void* sendbuf, const int sendcounts[], const int displs[],
                 MPI_Datatype sendtype, void* recvbuf, int recvcount, MPI_Datatype recvtype,
                 int root, MPI_Comm comm) {
  std::vector<int> shifted;
  if (has_fault("shifted-tile") && rank_in(comm) == root) {
    shifted.assign(displs, displs + size_of(comm));
    --shifted.back();
    displs = shifted.data();
  }
  return PMPI_Scatterv(sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype, root,
                       comm);
}

// It never returns on the last rank.
int MPI_Gatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                MPI_Comm comm) {
  while (has_fault("endless-gather") && rank_in(comm) == size_of(comm) - 1) pause();
  return PMPI_Gatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, root,
                      comm);
}

// The lowest bit of rank 0's first message is wrong when it arrives.
int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  static std::vector<unsigned char> spoilt;
  if (has_fault("one-wrong-bit") && spoilt.empty() && rank_in(comm) == 0) {
    int size = 0;
    PMPI_Type_size(datatype, &size);
    const auto* bytes = static_cast<const unsigned char*>(buf);
    spoilt.assign(bytes, bytes + std::ptrdiff_t{count} * size);
    spoilt.front() ^= 1U;
    buf = spoilt.data();
  }
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

// It reports success and writes nothing.
int MPI_Put(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype,
            int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
            MPI_Win win) {
  if (has_fault("lost-put")) return MPI_SUCCESS;
  return PMPI_Put(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                  target_count, target_datatype, win);
}

// Ties go to the highest index, where they should go to the lowest.
int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
  struct Pair {
    double value;
    int index;
  };
  const bool faulty = has_fault("highest-tie") && op == MPI_MAXLOC && sendbuf == MPI_IN_PLACE;
  if (faulty) static_cast<Pair*>(recvbuf)->index *= -1;
  const int status = PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
  if (faulty) static_cast<Pair*>(recvbuf)->index *= -1;
  return status;
}

}  // extern "C"
