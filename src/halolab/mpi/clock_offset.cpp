#include "halolab/mpi/clock_offset.hpp"

#include <algorithm>
#include <limits>

namespace halolab::mpi {
namespace {

constexpr int clock_tag = 900;
constexpr int round_trips = 8;

void send_time(const Communicator& comm, int rank, double time) {
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Isend(&time, 1, MPI_DOUBLE, rank, clock_tag, comm.get(), &request));
  comm.wait(request);
}

double receive_time(const Communicator& comm, int rank) {
  double time = 0.0;
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Irecv(&time, 1, MPI_DOUBLE, rank, clock_tag, comm.get(), &request));
  comm.wait(request);
  return time;
}

}  // namespace

// Rank 0 reads its clock between a rank's question and the answer, which bounds the offset.
double clock_offset(const Communicator& comm, const std::function<double()>& clock) {
  if (comm.is_root()) {
    for (int rank = 1; rank < comm.size(); ++rank) {
      for (int trip = 0; trip < round_trips; ++trip) {
        receive_time(comm, rank);
        send_time(comm, rank, clock());
      }
    }
    return 0.0;
  }
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  for (int trip = 0; trip < round_trips; ++trip) {
    const double asked = clock();
    send_time(comm, 0, asked);
    const double at_root = receive_time(comm, 0);
    most = std::min(most, clock() - at_root);
    least = std::max(least, asked - at_root);
  }
  return least <= 0 && 0 <= most ? 0.0 : (least + most) / 2;
}

}  // namespace halolab::mpi
