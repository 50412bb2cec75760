#include "halolab/solver/methods/geometric/agglomeration.hpp"

namespace halolab {
namespace {

// The tiles of `spread` that became the tile of `merged` at this place.
Range tiles_merged_into(int place, const Partition& spread, const Partition& merged) {
  const int next = merged.tile_covering_place(place) + 1;
  return {spread.tile_covering_place(place),
          next < merged.tiles() ? spread.tile_covering_place(merged.place_of_tile(next))
                                : spread.tiles()};
}

std::vector<Agglomeration::Move> moves_of(int rank, const Decomposition& spread,
                                          const Decomposition& merged) {
  if (!spread.index(rank)) return {};
  const auto [column, row] = spread.place(rank);
  if (!merged.index(rank)) {
    const TileIndex leader{merged.x.tile_covering_place(column), merged.y.tile_covering_place(row)};
    return {{merged.rank_of(leader), spread.tile(rank)}};
  }
  std::vector<Agglomeration::Move> moves;
  const Range columns = tiles_merged_into(column, spread.x, merged.x);
  const Range rows = tiles_merged_into(row, spread.y, merged.y);
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = columns.begin; x < columns.end; ++x) {
      const int member = spread.rank_of({x, y});
      if (member != rank) moves.push_back({member, spread.tile(member)});
    }
  }
  return moves;
}

std::vector<PeerMessages::Message> haloed_tiles(const std::vector<Agglomeration::Move>& moves,
                                                int halo) {
  std::vector<PeerMessages::Message> messages;
  for (const auto& [peer, tile] : moves) messages.push_back({peer, tile.grown(halo).cells()});
  return messages;
}

}  // namespace

Agglomeration::Agglomeration(const mpi::Communicator& comm, const Decomposition& spread,
                             const Decomposition& merged, int halo)
    : leads_(merged.index(comm.rank()).has_value()),
      halo_(halo),
      moves_(moves_of(comm.rank(), spread, merged)),
      messages_(comm, haloed_tiles(moves_, halo)) {}

void Agglomeration::gather(const Field& field) { leads_ ? receive(field, 0) : send(field, 0); }

void Agglomeration::scatter(const Field& field) {
  leads_ ? send(field, halo_) : receive(field, halo_);
}

Cells Agglomeration::cells_of(std::size_t move) const {
  return Cells::over(messages_.data(move), moves_[move].tile.grown(halo_));
}

void Agglomeration::send(const Field& field, int rings) {
  for (std::size_t n = 0; n < moves_.size(); ++n) {
    copy(field.cells(), cells_of(n), moves_[n].tile.grown(rings));
  }
  messages_.start_sending();
  messages_.wait();
}

void Agglomeration::receive(const Field& field, int rings) {
  messages_.start_receiving();
  messages_.wait();
  for (std::size_t n = 0; n < moves_.size(); ++n) {
    copy(cells_of(n), field.cells(), moves_[n].tile.grown(rings));
  }
}

}  // namespace halolab
