#include <gtest/gtest.h>

#include <deque>

#include "exchange/marked_field.hpp"
#include "halolab/error.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using testing::world;

int neighbor_calls = 0;
int aliased_calls = 0;

TEST(Handle, HoldsNothingAfterACallThatGivesNull) {
  mpi::Comm none;
  mpi::check(MPI_Comm_split(testing::alone().get(), MPI_UNDEFINED, 0, none.out()));
  EXPECT_EQ(none.get(), MPI_COMM_NULL);
}

TEST(Handle, RunningOutOfCommunicatorsIsAnError) {
  std::deque<mpi::Comm> all;
  try {
    while (all.size() < 5000) {
      mpi::check(MPI_Comm_dup(testing::alone().get(), all.emplace_back().out()));
    }
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), Fault::system);
    return;
  }
  GTEST_SKIP() << "this MPI has too many to use up";
}

TEST(Neighbor, NeverPassesOneAddressAsBothBuffers) {
  const Decomposition tiles{Partition::even(4 * world().size(), world().size(), true),
                            Partition::even(4, 1, false)};
  const mpi::Waiting usual = world().waiting();
  world().set_waiting(mpi::Waiting::poll);
  const testing::MarkedField marked(tiles, 2);
  Exchanger(world(), tiles, 2, Corners::with, {Mode::neighbor, Packing::datatype})
      .exchange(marked.field());
  world().set_waiting(usual);
  EXPECT_TRUE(marked.is_exchanged(Corners::with));
  EXPECT_GT(neighbor_calls, 0);
  EXPECT_EQ(aliased_calls, 0);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): each MPI has its own names.
extern "C" int MPI_Ineighbor_alltoallw(const void* out, const int* out_counts,
                                       const MPI_Aint* out_offsets, const MPI_Datatype* out_types,
                                       void* in, const int* in_counts, const MPI_Aint* in_offsets,
                                       const MPI_Datatype* in_types, MPI_Comm comm,
                                       MPI_Request* request) {
  ++neighbor_calls;
  if (out == in) ++aliased_calls;
  return PMPI_Ineighbor_alltoallw(out, out_counts, out_offsets, out_types, in, in_counts,
                                  in_offsets, in_types, comm, request);
}

}  // namespace halolab
