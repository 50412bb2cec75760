#pragma once

#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// The ranks that have a tile, as a communicator, for transports whose calls are collective.
class TileRanks {
 public:
  // Collective.
  TileRanks(const mpi::Communicator& comm, const Decomposition& decomposition)
      : decomposition_(decomposition), comm_(comm.get()) {
    if (decomposition.x.tiles() * decomposition.y.tiles() == comm.size()) return;
    const int colour = decomposition.index(comm.rank()) ? 0 : 1;
    const mpi::InCall in_call("MPI_Comm_split");
    mpi::check(MPI_Comm_split(comm.get(), colour, decomposition.rank_map.place_of(comm.rank()),
                              split_.out()));
    comm_ = split_.get();
  }

  MPI_Comm get() const { return comm_; }

  // The number here of a rank of the whole communicator.
  int translate(int rank) const {
    if (split_.get() == MPI_COMM_NULL) return rank;
    const TileIndex index = decomposition_.index(rank).value();
    return index.row * decomposition_.x.tiles() + index.column;
  }

 private:
  Decomposition decomposition_;
  mpi::Comm split_;
  MPI_Comm comm_;
};

}  // namespace halolab
