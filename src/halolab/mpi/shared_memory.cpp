#include "halolab/mpi/shared_memory.hpp"

#include <memory>
#include <utility>

namespace halolab::mpi {

NodeRanks::NodeRanks(const Communicator& comm, bool joins) {
  const InCall in_call("MPI_Comm_split_type");
  check(MPI_Comm_split_type(comm.get(), joins ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, 0,
                            MPI_INFO_NULL, node_.out()));
  if (!joins) return;
  check(MPI_Comm_group(comm.get(), all_.out()));
  check(MPI_Comm_group(node_.get(), here_.out()));
}

std::optional<int> NodeRanks::translate(int rank) const {
  int translated = MPI_UNDEFINED;
  check(MPI_Group_translate_ranks(all_.get(), 1, &rank, here_.get(), &translated));
  return translated == MPI_UNDEFINED ? std::nullopt : std::optional(translated);
}

SharedMemory::SharedMemory(std::shared_ptr<const NodeRanks> ranks, std::size_t own_bytes)
    : window_(std::move(ranks)) {
  const InCall in_call("MPI_Win_allocate_shared");
  const auto bytes = static_cast<MPI_Aint>((own_bytes / line_bytes + 2) * line_bytes);
  void* own = nullptr;
  check(MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, window_.support()->get(), &own,
                                window_.out()));
  check(MPI_Win_set_errhandler(window_.get(), MPI_ERRORS_RETURN));
  // MPI_Win_sync needs an epoch. Nobody locks in earnest, so this one waits for nothing.
  check(MPI_Win_lock_all(MPI_MODE_NOCHECK, window_.get()));
}

SharedMemory::~SharedMemory() {
  const InCall in_call("MPI_Win_unlock_all");
  MPI_Win_unlock_all(window_.get());
}

// Every process maps the window at the start of a page, so all round to the same byte.
std::byte* SharedMemory::segment_of(int rank) const {
  MPI_Aint bytes = 0;
  int unit = 0;
  void* start = nullptr;
  check(MPI_Win_shared_query(window_.get(), window_.support()->translate(rank).value(), &bytes,
                             &unit, &start));
  auto room = static_cast<std::size_t>(bytes);
  return static_cast<std::byte*>(std::align(line_bytes, 1, start, room));
}

void SharedMemory::barrier(const Communicator& waits_like) const {
  const InCall in_call("MPI_Barrier");
  sync();
  waits_like.start_and_wait(MPI_Ibarrier, window_.support()->get());
  sync();
}

}  // namespace halolab::mpi
