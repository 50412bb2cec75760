#pragma once

#include <vector>

#include "halolab/exchange/peer_messages.hpp"
#include "halolab/mesh/slabs.hpp"

namespace halolab {

// In the host's memory, and by the calling thread alone.
void copy_on_host(Cells from, Cells to, const Box& box);

// Moves a field on the host from the ranks' tiles to their slabs, and back. What a rank has in both
// stays in the field, and the rest of its slab stays in the messages that brought it.
class Transpose {
 public:
  struct Piece {
    Box box;
    Cells cells;
  };

  Transpose(const mpi::Communicator& comm, const Slabs& slabs);

  // Both are collective.
  void to_slabs(Cells field);
  void to_tiles(Cells field);
  bool moves_cells() const { return !of_tile_.empty() || !of_slab_.empty(); }

  // Where the cells of one of the slab's blocks lie between those two calls.
  std::vector<Piece> pieces_of(int block, Cells field) const;

 private:
  const mpi::Communicator& comm_;
  std::vector<Slabs::Piece> staying_;
  std::vector<Slabs::Piece> leaving_;
  std::vector<Slabs::Piece> arriving_;
  PeerMessages of_tile_;  // one for each piece that leaves
  PeerMessages of_slab_;  // and for each that arrives
};

}  // namespace halolab
