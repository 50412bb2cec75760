// What an exchange of the library asks of MPI and of the heap, as seen from outside it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "halolab/exchange/traffic.hpp"
#include "halolab/field/field.hpp"
#include "halolab/halolab.hpp"
#include "support/world.hpp"

namespace {

struct Seen {
  std::int64_t allocations = 0;
  std::int64_t reductions = 0;
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
  const void* last_sent = nullptr;
};

thread_local Seen seen;

}  // namespace

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  ++seen.allocations;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names.
extern "C" int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  int each = 0;
  PMPI_Type_size(type, &each);
  ++seen.messages;
  seen.bytes += std::int64_t{count} * each;
  seen.last_sent = data;
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}
extern "C" int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                             MPI_Comm comm) {
  ++seen.reductions;
  return PMPI_Allreduce(in, out, count, type, op, comm);
}
extern "C" int MPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                              MPI_Comm comm, MPI_Request* request) {
  ++seen.reductions;
  return PMPI_Iallreduce(in, out, count, type, op, comm, request);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace halolab {
namespace {

using testing::world;

constexpr int edge = 10;

// Square tiles in two rows, or in one column.
Domain domain_of(int rows, bool periodic) {
  Boundaries sides;
  for (const Side side : edges)
    sides[side] = {periodic ? BoundaryType::periodic : BoundaryType::dirichlet};
  const int columns = world().size() / rows;
  return {world().get(),
          {{edge * columns}, {edge * rows}},
          sides,
          {std::vector(columns, edge), std::vector(rows, edge)}};
}

template <class Exchange>
Seen in_second_turn(const Exchange& exchange) {
  exchange();
  seen = {};
  exchange();
  return seen;
}

TEST(SteadyExchange, AllocatesAndReducesNothing) {
  if (!on_host) GTEST_SKIP() << "Kokkos's launches allocate";
  const Domain domain = domain_of(2, true);
  const Array wide = domain.make_array(2);
  const Kokkos::View<float**, Kokkos::LayoutRight> narrow("narrow", edge + 2, edge);
  for (const Mode mode : all_modes()) {
    if (!is_safe(mode)) continue;
    HaloExchange halos(domain, 2, mode);
    const Seen steady = in_second_turn([&] {
      halos.exchange(wide, narrow);
      halos.start(wide, narrow);
      halos.finish();
    });
    EXPECT_EQ(steady.allocations, 0) << name(mode);
    EXPECT_EQ(steady.reductions, 0) << name(mode);
  }
}

std::pair<std::int64_t, std::int64_t> messages_and_cells(const Domain& domain, const Halo& halo,
                                                         Corners corners) {
  HaloExchange halos(domain, halo, Mode::nonblocking, corners);
  const Array array = domain.make_array(halo);
  const Seen steady = in_second_turn([&] { halos.exchange(array); });
  return {steady.messages, steady.bytes / 8};
}

TEST(SteadyExchange, SendsTheCellsAloneInTheFewestMessages) {
  using ::testing::Pair;
  const Domain line = domain_of(world().size(), true);
  EXPECT_THAT(messages_and_cells(line, 2, Corners::messages), Pair(6, 2 * 20 + 4 * 4));
  EXPECT_THAT(messages_and_cells(line, 2, Corners::automatic), Pair(2, 2 * 28));
  EXPECT_THAT(messages_and_cells(line, {0, 3}, Corners::messages), Pair(2, 2 * 30));
  EXPECT_THAT(messages_and_cells(line, {3, 0}, Corners::messages), Pair(0, 0));
  if (world().size() != 4) return;
  const Domain square = domain_of(2, true);
  EXPECT_THAT(messages_and_cells(square, {2, 1}, Corners::messages), Pair(8, 40 + 20 + 4 * 2));
  EXPECT_THAT(messages_and_cells(square, {2, 1}, Corners::phases), Pair(4, 40 + 2 * 14));
  EXPECT_THAT(messages_and_cells(domain_of(2, false), 1, Corners::phases), Pair(2, 10 + 11));
}

TEST(SteadyExchange, SendsWhatThePatternCounts) {
  const int columns = world().size() / 2;
  for (const bool periodic : {false, true}) {
    const Decomposition tiles{Partition::even(edge * columns, columns, periodic),
                              Partition::even(2 * edge, 2, periodic)};
    for (const Corners corners : {Corners::messages, Corners::phases}) {
      const Traffic counted = count_traffic({tiles, 3, Ghosts::with_corners, corners});
      const auto [messages, cells] = messages_and_cells(domain_of(2, periodic), 3, corners);
      EXPECT_EQ(world().reduced(messages, MPI_SUM), counted.messages);
      EXPECT_EQ(world().reduced(8 * cells, MPI_SUM), counted.bytes);
    }
  }
}

TEST(SteadyExchange, SendsASingleRowFromTheArrayItself) {
  if (!on_host) GTEST_SKIP() << "MPI may not reach the device";
  const Domain line = domain_of(world().size(), true);
  HaloExchange halos(line);
  const Array array = line.make_array(1);
  EXPECT_EQ(in_second_turn([&] { halos.exchange(array); }).last_sent, &array(edge, 0));
  // The caller of `start` might free it too soon.
  const Seen split = in_second_turn([&] {
    halos.start(array);
    halos.finish();
  });
  EXPECT_NE(split.last_sent, &array(edge, 0));
}

}  // namespace
}  // namespace halolab
