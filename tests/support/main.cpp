#include <gtest/gtest.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <iostream>
#include <optional>

#include "support/world.hpp"

namespace halolab::testing {
namespace {

std::optional<mpi::Communicator> world_communicator;
std::optional<mpi::Communicator> own_communicator;

// Every rank reports its failures, and any failure fails them all.
int run_tests(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  world_communicator.emplace(MPI_COMM_WORLD);
  own_communicator.emplace(MPI_COMM_SELF);
  GTEST_FLAG_SET(brief, !world().is_root());
  ::testing::InitGoogleTest(&argc, argv);
  const bool failed = world().any(RUN_ALL_TESTS() != 0);
  // It comes before MPI_Finalize, which can hang across hosts.
  if (world().is_root())
    std::cout << (failed ? "Verdict: failed\n" : "Verdict: passed\n") << std::flush;
  own_communicator.reset();
  world_communicator.reset();
  return failed ? 1 : 0;
}

}  // namespace

mpi::Communicator& world() { return *world_communicator; }
mpi::Communicator& alone() { return *own_communicator; }

}  // namespace halolab::testing

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int code = halolab::testing::run_tests(argc, argv);
  MPI_Finalize();
  return code;
}
