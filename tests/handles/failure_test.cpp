#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>

#include "exchange/support/marked_field.hpp"
#include "halolab/error.hpp"
#include "halolab/halolab.hpp"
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

// They are this rank's own, so that it can run out alone.
std::deque<mpi::Comm> all_spare_communicators() {
  constexpr std::size_t most_tried = 5000;
  std::deque<mpi::Comm> all(1);
  mpi::check(MPI_Comm_dup(MPI_COMM_SELF, all.front().out()));
  mpi::check(MPI_Comm_set_errhandler(all.front().get(), MPI_ERRORS_RETURN));
  while (all.size() < most_tried) {
    mpi::Comm next;
    if (MPI_Comm_dup(all.front().get(), next.out()) != MPI_SUCCESS) return all;
    all.push_back(std::move(next));
  }
  return {};
}

// With one more to spare each time, every call that takes a communicator gets to fail.
TEST(Handle, RunningOutOfCommunicatorsIsAnErrorOnAllRanks) {
  for (const Mode mode : {Mode::nonblocking, Mode::neighbor, Mode::rma, Mode::shared}) {
    std::deque<mpi::Comm> hoard;
    if (world().is_root()) hoard = all_spare_communicators();
    if (!world().any(!hoard.empty())) GTEST_SKIP() << "this MPI has too many to use up";
    int failures = 0;
    for (bool failed = true; failed; failures += failed ? 1 : 0) {
      try {
        const Solver solver(Domain(MPI_COMM_WORLD, {{24}, {24}}), {}, {.method = Method::multigrid},
                            mode);
        failed = false;
      } catch (const Error& error) {
        EXPECT_EQ(error.fault(), Fault::system);
        EXPECT_THAT(error.what(), ::testing::HasSubstr("MPICH allows 2048 a process"));
        if (world().is_root()) hoard.pop_back();
      }
    }
    EXPECT_GT(failures, 0) << name(mode);
  }
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  EXPECT_EQ(handler, MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
}

TEST(Neighbor, NeverPassesOneAddressAsBothBuffers) {
  const Decomposition tiles{Partition::even(4 * world().size(), world().size(), true),
                            Partition::even(4, 1, false)};
  const mpi::Waiting usual = world().waiting();
  world().set_waiting(mpi::Waiting::poll);
  const testing::MarkedField marked(tiles, 2);
  FieldExchanger(world(), tiles, 2, Ghosts::with_corners, {Mode::neighbor, Packing::datatype})
      .exchange(marked.field());
  world().set_waiting(usual);
  EXPECT_TRUE(marked.is_exchanged(Ghosts::with_corners));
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
