#pragma once

#include <vector>

#include "halolab/exchange/peer_messages.hpp"
#include "halolab/field/field.hpp"
#include "halolab/mesh/decomposition.hpp"

namespace halolab {

// Moves a small level's cells between the ranks that restrict to them and the fewer ranks that work
// on them. A rank whose tile was merged into another is a member of that tile's leader. Each rank
// passes the field that it has: a leader that of its merged tile, a member that of its own.
class Agglomeration {
 public:
  // `merged` must come from merging the tiles of `spread`.
  Agglomeration(const mpi::Communicator& comm, const Decomposition& spread,
                const Decomposition& merged, int halo);

  bool moves_cells() const { return !moves_.empty(); }
  void gather(const Field& field);
  // Members get their halos too, so the leader's must be filled.
  void scatter(const Field& field);

  // One member's tile, on its way to or from `peer`.
  struct Move {
    int peer;
    Box tile;
  };

 private:
  Cells cells_of(std::size_t move) const;
  void send(const Field& field, int rings);
  void receive(const Field& field, int rings);

  bool leads_;
  int halo_;
  std::vector<Move> moves_;
  PeerMessages messages_;
};

}  // namespace halolab
