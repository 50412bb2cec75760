#include "halolab/exchange/transpose.hpp"

#include <algorithm>

#include "halolab/field/bands.hpp"

namespace halolab {
namespace {

std::vector<Slabs::Piece> those_that_move(bool move, std::vector<Slabs::Piece> pieces) {
  std::erase_if(pieces, [&](const Slabs::Piece& piece) {
    return (piece.tile_rank != piece.slab_rank) != move;
  });
  return pieces;
}

// Both ends list the pieces by block, so several messages between two ranks match in order.
std::vector<PeerMessages::Message> messages_for(const std::vector<Slabs::Piece>& pieces,
                                                int Slabs::Piece::*peer) {
  std::vector<PeerMessages::Message> messages;
  for (const Slabs::Piece& piece : pieces) messages.push_back({piece.*peer, piece.cells.cells()});
  return messages;
}

}  // namespace

void copy_on_host(Cells from, Cells to, const Box& box) {
  for_each_band("halolab::transpose::copy", box, [&](const Box& band) {
    for (int j = band.y.begin; j < band.y.end; ++j)
      std::copy_n(&from(band.x.begin, j), band.x.size(), &to(band.x.begin, j));
  });
}

Transpose::Transpose(const mpi::Communicator& comm, const Slabs& slabs)
    : comm_(comm),
      staying_(those_that_move(false, slabs.pieces_of_tile(comm.rank()))),
      leaving_(those_that_move(true, slabs.pieces_of_tile(comm.rank()))),
      arriving_(those_that_move(true, slabs.pieces_of_slab(comm.rank()))),
      of_tile_(comm, messages_for(leaving_, &Slabs::Piece::slab_rank)),
      of_slab_(comm, messages_for(arriving_, &Slabs::Piece::tile_rank)) {}

void Transpose::to_slabs(Cells field) {
  {
    const Timeline::Scope scope(comm_.timeline(), Activity::pack);
    for (std::size_t n = 0; n < leaving_.size(); ++n)
      copy_on_host(field, Cells::over(of_tile_.data(n), leaving_[n].cells), leaving_[n].cells);
  }
  send_and_receive(of_tile_, of_slab_);
}

void Transpose::to_tiles(Cells field) {
  send_and_receive(of_slab_, of_tile_);
  const Timeline::Scope scope(comm_.timeline(), Activity::pack);
  for (std::size_t n = 0; n < leaving_.size(); ++n)
    copy_on_host(Cells::over(of_tile_.data(n), leaving_[n].cells), field, leaving_[n].cells);
}

std::vector<Transpose::Piece> Transpose::pieces_of(int block, Cells field) const {
  const auto of_block = [block](const std::vector<Slabs::Piece>& all) {
    return std::equal_range(
        all.begin(), all.end(), Slabs::Piece{block, {}, 0, 0},
        [](const Slabs::Piece& a, const Slabs::Piece& b) { return a.block < b.block; });
  };
  std::vector<Piece> pieces;
  for (auto [at, end] = of_block(staying_); at != end; ++at) pieces.push_back({at->cells, field});
  for (auto [at, end] = of_block(arriving_); at != end; ++at)
    pieces.push_back({at->cells, Cells::over(of_slab_.data(at - arriving_.begin()), at->cells)});
  return pieces;
}

}  // namespace halolab
