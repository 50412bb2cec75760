#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "halolab/mpi/communicator.hpp"
#include "halolab/mpi/owned_window.hpp"

namespace halolab::mpi {

// Some of the ranks of this rank's node.
class NodeRanks {
 public:
  // Collective over all of `comm`. Those that do not join can only destroy the result.
  NodeRanks(const Communicator& comm, bool joins);

  MPI_Comm get() const { return node_.get(); }
  // The number here of a rank of the whole communicator, if it is one of them.
  std::optional<int> translate(int rank) const;

 private:
  Comm node_;
  Group all_;
  Group here_;
};

// A segment of memory for each of them, which all can load from and store to.
class SharedMemory {
 public:
  // Collective over those ranks, as is destruction.
  SharedMemory(std::shared_ptr<const NodeRanks> ranks, std::size_t own_bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  const NodeRanks& ranks() const { return *window_.support(); }
  // The rank is that in the whole communicator. A segment starts on a cache line.
  std::byte* segment_of(int rank) const;
  // MPI's memory barrier. Its rules ask for one after stores that others are to see, and for one
  // before they load them.
  void sync() const {
    const InCall in_call("MPI_Win_sync");
    check(MPI_Win_sync(window_.get()));
  }
  // Collective. Each rank then sees all earlier stores.
  void barrier(const Communicator& waits_like) const;

  static constexpr std::size_t line_bytes = 128;  // some processors fetch lines of 64 in pairs

 private:
  OwnedWindow<std::shared_ptr<const NodeRanks>> window_;
};

}  // namespace halolab::mpi
