#pragma once

#include <memory>

#include "halolab/exchange/kept_communicators.hpp"
#include "halolab/exchange/links.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// The ranks that have links, as a communicator, for transports whose calls are collective.
class LinkedRanks {
 public:
  // Collective.
  LinkedRanks(const mpi::Communicator& comm, const Pattern& pattern)
      : whole_(comm.get()), includes_own_(Links(pattern, comm.rank()).size() > 0) {
    const Decomposition& tiles = pattern.decomposition;
    if (tiles.x.tiles() * tiles.y.tiles() == comm.size()) return;  // none is merged or dropped
    const mpi::InCall in_call("MPI_Comm_split");
    mpi::check(MPI_Comm_split(whole_, includes_own_ ? 0 : 1, comm.rank(), split_.out()));
  }

  bool includes_own() const { return includes_own_; }
  MPI_Comm get() const { return split_.get() == MPI_COMM_NULL ? whole_ : split_.get(); }

  // The number here of a rank of the whole communicator.
  int translate(int rank) const {
    if (split_.get() == MPI_COMM_NULL) return rank;
    mpi::Group all;
    mpi::Group linked;
    mpi::check(MPI_Comm_group(whole_, all.out()));
    mpi::check(MPI_Comm_group(split_.get(), linked.out()));
    int translated = 0;
    mpi::check(MPI_Group_translate_ranks(all.get(), 1, &rank, linked.get(), &translated));
    return translated;
  }

 private:
  MPI_Comm whole_;
  bool includes_own_;
  mpi::Comm split_;
};

// Collective.
inline std::shared_ptr<const LinkedRanks> linked_ranks(const mpi::Communicator& comm,
                                                       const Pattern& pattern) {
  return KeptCommunicators::kept_or_new<LinkedRanks>(pattern,
                                                     [&] { return LinkedRanks(comm, pattern); });
}

}  // namespace halolab
