// Counts the point-to-point messages that a rank sends, through MPI's profiling interface. At the
// end it writes sent.RANK in the working folder, with a line "PEER BYTES COUNT" for each kind.
#include <mpi.h>

#include <fstream>
#include <map>
#include <string>
#include <utility>

namespace {

using Kind = std::pair<int, long>;  // the peer in MPI_COMM_WORLD, and the bytes

std::map<Kind, long> sent;
std::map<MPI_Request, Kind> persistent_sends;

Kind kind_of(int count, MPI_Datatype type, int to, MPI_Comm comm) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  int peer = 0;
  int bytes = 0;
  PMPI_Comm_group(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_translate_ranks(group, 1, &to, world, &peer);
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  PMPI_Type_size(type, &bytes);
  return {peer, long{bytes} * count};
}

void count_send(int count, MPI_Datatype type, int to, MPI_Comm comm) {
  if (to != MPI_PROC_NULL) ++sent[kind_of(count, type, to, comm)];
}

}  // namespace

#define COUNTED_SEND(call)                                                                   \
  int call(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) { \
    count_send(count, type, to, comm);                                                       \
    return P##call(data, count, type, to, tag, comm);                                        \
  }
#define COUNTED_POST(call)                                                                 \
  int call(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, \
           MPI_Request* request) {                                                         \
    count_send(count, type, to, comm);                                                     \
    return P##call(data, count, type, to, tag, comm, request);                             \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names.
extern "C" {

COUNTED_SEND(MPI_Send)
COUNTED_SEND(MPI_Ssend)
COUNTED_POST(MPI_Isend)
COUNTED_POST(MPI_Issend)

int MPI_Sendrecv(const void* out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                 void* in, int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
                 MPI_Status* status) {
  count_send(out_count, out_type, to, comm);
  return PMPI_Sendrecv(out, out_count, out_type, to, out_tag, in, in_count, in_type, from, in_tag,
                       comm, status);
}

int MPI_Send_init(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  const int status = PMPI_Send_init(data, count, type, to, tag, comm, request);
  persistent_sends[*request] = kind_of(count, type, to, comm);
  return status;
}

int MPI_Request_free(MPI_Request* request) {
  persistent_sends.erase(*request);
  return PMPI_Request_free(request);
}

int MPI_Startall(int count, MPI_Request* requests) {
  for (int n = 0; n < count; ++n) {
    const auto send = persistent_sends.find(requests[n]);
    if (send != persistent_sends.end()) ++sent[send->second];
  }
  return PMPI_Startall(count, requests);
}

int MPI_Finalize() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::ofstream file("sent." + std::to_string(rank));
  for (const auto& [kind, count] : sent)
    file << kind.first << ' ' << kind.second << ' ' << count << '\n';
  file.close();
  return PMPI_Finalize();
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
