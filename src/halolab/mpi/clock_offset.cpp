#include "halolab/mpi/clock_offset.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace halolab::mpi {
namespace {

constexpr int clock_tag = 900;
constexpr int round_trips = 8;

// The seconds by which one clock is ahead of another: a best guess, and bounds that surely hold.
struct Offset {
  double guess = 0.0;
  double least = 0.0;
  double most = 0.0;
};

// Clocks that may be one and the same are taken to be.
Offset bounded(double guess, double least, double most) {
  return {least <= 0 && 0 <= most ? 0.0 : guess, least, most};
}

template <class Values>
void send_to(const Communicator& comm, int rank, const Values& values) {
  comm.start_and_wait(MPI_Isend, &values, sizeof values, MPI_BYTE, rank, clock_tag, comm.get());
}

template <class Values>
Values receive_from(const Communicator& comm, int rank) {
  Values values{};
  comm.start_and_wait(MPI_Irecv, &values, sizeof values, MPI_BYTE, rank, clock_tag, comm.get());
  return values;
}

// The parent reads its clock between a question and the answer, which bounds the offset from it.
Offset ask(const Communicator& comm, int parent, const std::function<double()>& clock) {
  const auto above = receive_from<Offset>(comm, parent);
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  for (int trip = 0; trip < round_trips; ++trip) {
    const double asked = clock();
    send_to(comm, parent, asked);
    const auto at_parent = receive_from<double>(comm, parent);
    most = std::min(most, clock() - at_parent);
    least = std::max(least, asked - at_parent);
  }
  const Offset step = bounded((least + most) / 2, least, most);
  return bounded(above.guess + step.guess, above.least + least, above.most + most);
}

void answer(const Communicator& comm, int child, const Offset& own,
            const std::function<double()>& clock) {
  send_to(comm, child, own);
  for (int trip = 0; trip < round_trips; ++trip) {
    receive_from<double>(comm, child);
    send_to(comm, child, clock());
  }
}

}  // namespace

// Offsets pass down a binomial tree, in which the ranks of a node are mostly one branch.
double clock_offset(const Communicator& comm, const std::function<double()>& clock) {
  const int rank = comm.rank();
  const auto ranks = static_cast<unsigned>(comm.size());
  Offset own;
  for (auto step = static_cast<int>(std::bit_floor(ranks - 1)); step > 0; step /= 2) {
    const int place = rank % (2 * step);
    if (place == step) own = ask(comm, rank - step, clock);
    if (place == 0 && rank + step < comm.size()) answer(comm, rank + step, own, clock);
  }
  return own.guess;
}

}  // namespace halolab::mpi
