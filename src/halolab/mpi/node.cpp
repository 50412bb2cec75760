#include "halolab/mpi/node.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace halolab::mpi {

std::vector<int> allowed_cpus() {
  std::vector<int> cpus;
#ifdef __linux__
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) {
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
    }
    return cpus;
  }
#endif
  cpus.resize(std::max(1U, std::thread::hardware_concurrency()));
  std::iota(cpus.begin(), cpus.end(), 0);
  return cpus;
}

Node find_node(MPI_Comm comm) {
  const InCall in_call("MPI_Comm_split_type");
  Node node;
  Comm shared;
  check(MPI_Comm_rank(comm, &node.leader));
  check(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, shared.out()));
  check(MPI_Comm_rank(shared.get(), &node.rank));
  check(MPI_Comm_size(shared.get(), &node.ranks));
  check(MPI_Bcast(&node.leader, 1, MPI_INT, 0, shared.get()));

  std::array<unsigned char, 4096> used{};
  for (const int cpu : allowed_cpus()) used[cpu % used.size()] = 1;
  check(MPI_Allreduce(MPI_IN_PLACE, used.data(), used.size(), MPI_BYTE, MPI_BOR, shared.get()));
  node.cpus = static_cast<int>(std::count(used.begin(), used.end(), 1));
  return node;
}

}  // namespace halolab::mpi
