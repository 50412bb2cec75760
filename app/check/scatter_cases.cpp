#include <algorithm>
#include <memory>

#include "check/check.hpp"
#include "halolab/field/scatter.hpp"

namespace halolab::check {
namespace {

enum class Towards { tiles, root };

struct ScatterCall {
  const char* name;
  mpi::Waiting waiting;
  ScatterMethod method;
  Towards towards;
};

template <class T>
Finding move_tiles(const mpi::Communicator& comm, const ScatterCall& call,
                   const Decomposition& decomposition, int halo) {
  const Box grid = decomposition.box();
  const Box tile = decomposition.tile(comm.rank());
  const Box on_root = comm.is_root() ? grid : Box{};
  const TileScatter types(comm, decomposition, {grid, tile.grown(halo)}, mpi::type_of<T>(),
                          call.method);
  NumberedArray<T> whole(grid, on_root, grid);
  NumberedArray<T> local(grid, tile.grown(halo), tile);
  if (call.towards == Towards::tiles) {
    NumberedArray<T> received(grid, tile.grown(halo), {});
    types.scatter(whole.data(), received.data());
    return received.compare_with(local);
  }
  NumberedArray<T> received(grid, on_root, {});
  types.gather(local.data(), received.data());
  return received.compare_with(whole);
}

// On as many ranks as there are tiles, which are spread evenly over the job, and so over its nodes.
template <class T>
Finding move_among_some(const mpi::Communicator& comm, const ScatterCall& call,
                        const Decomposition& decomposition, int halo) {
  if (decomposition.ranks() == comm.size()) return move_tiles<T>(comm, call, decomposition, halo);
  const Partition shares = Partition::even(comm.size(), decomposition.ranks(), false);
  const bool chosen = shares.range(shares.tile_of_cell(comm.rank())).begin == comm.rank();
  mpi::Comm part;
  {
    const mpi::InCall in_call("MPI_Comm_split");
    mpi::check(MPI_Comm_split(comm.get(), chosen ? 0 : 1, 0, part.out()));
  }
  if (!chosen) return std::nullopt;
  mpi::Communicator some(part.get());
  some.set_waiting(comm.waiting());
  return move_tiles<T>(some, call, decomposition, halo);
}

// Edges of 4 × ranks, at which a released library delivered wrong tiles.
std::vector<Decomposition> four_cells_a_rank(int ranks) {
  std::vector<Decomposition> found = arrangements(ranks, 4, 4);
  for (auto& [x, y, rank_map] : found) {
    x = Partition::even(4 * ranks, x.tiles(), false);
    y = Partition::even(4 * ranks, y.tiles(), false);
  }
  return found;
}

Suite scatter_suite(const mpi::Communicator& comm, const ScatterCall& call, int some_ranks) {
  Suite suite{call.name, call.waiting, {}};
  const auto add = [&](const std::vector<Decomposition>& decompositions, const Range& halos) {
    for (const Decomposition& each : decompositions) {
      const auto tiles = std::make_shared<const Decomposition>(each);
      for (int halo = halos.begin; halo < halos.end; ++halo) {
        suite.cases.push_back({describe(each, halo) + ", MPI_INT", [=, &comm] {
                                 return move_among_some<int>(comm, call, *tiles, halo);
                               }});
        suite.cases.push_back({describe(each, halo) + ", MPI_DOUBLE", [=, &comm] {
                                 return move_among_some<double>(comm, call, *tiles, halo);
                               }});
      }
    }
  };
  const int extra = call.method == ScatterMethod::alltoallw ? 1 : 0;
  add(four_cells_a_rank(some_ranks), {0, 4});
  // On shared cores, each blocking call costs every rank a time slice.
  const bool costly = comm.oversubscribed() && call.waiting == mpi::Waiting::block;
  add(arrangements(comm.size(), 1, 1, extra), costly ? Range{} : Range{0, 4});
  add(arrangements(comm.size(), 5, 3, extra), costly ? Range{} : Range{0, 4});
  // Messages above the usual eager limits take another path through the library.
  add(arrangements(some_ranks, 96, 64, extra), {2, 3});
  return suite;
}

}  // namespace

std::vector<Suite> scatter_suites(const mpi::Communicator& comm, int most_with_large_tiles) {
  using mpi::Waiting;
  constexpr std::array<ScatterCall, 8> calls{{
      {"MPI_Scatterv", Waiting::block, ScatterMethod::scatterv, Towards::tiles},
      {"MPI_Iscatterv", Waiting::poll, ScatterMethod::scatterv, Towards::tiles},
      {"MPI_Gatherv", Waiting::block, ScatterMethod::scatterv, Towards::root},
      {"MPI_Igatherv", Waiting::poll, ScatterMethod::scatterv, Towards::root},
      {"MPI_Alltoallw scatter", Waiting::block, ScatterMethod::alltoallw, Towards::tiles},
      {"MPI_Ialltoallw scatter", Waiting::poll, ScatterMethod::alltoallw, Towards::tiles},
      {"MPI_Alltoallw gather", Waiting::block, ScatterMethod::alltoallw, Towards::root},
      {"MPI_Ialltoallw gather", Waiting::poll, ScatterMethod::alltoallw, Towards::root},
  }};
  const int some_ranks = std::min(comm.size(), most_with_large_tiles);
  std::vector<Suite> suites;
  for (const ScatterCall& call : calls) suites.push_back(scatter_suite(comm, call, some_ranks));
  return suites;
}

}  // namespace halolab::check
