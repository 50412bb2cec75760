#include "halolab/solver/methods/aggregation/border.hpp"

#include <algorithm>
#include <utility>

namespace halolab::aggregation {

Lists GhostRing::lengths(const mpi::Communicator& comm, const Box& tile,
                         const CellTable<int>& counts) const {
  const auto unknowns_along = [&](Side side) {
    int unknowns = 0;
    visit_cells(rim(tile, side, width).within(tile),
                [&](int i, int j) { unknowns += std::max(counts(i, j), 1); });
    return unknowns;
  };
  const auto most_along = [&](Side side) {
    return std::max(unknowns_along(side), unknowns_along(opposite(side)));
  };
  const int in_a_corner =
      has_corners
          ? comm.reduced(std::max(most_along(Side::bottom_left), most_along(Side::bottom_right)),
                         MPI_MAX)
          : 0;
  return {most_along(Side::left), most_along(Side::bottom) + 2 * in_a_corner};
}

Border::Border(std::shared_ptr<ListExchanger> exchanger, const GhostRing& ring,
               const Numbering& numbering)
    : exchanger_(std::move(exchanger)) {
  const Box& tile = numbering.order().tile();
  std::vector<Slots::Slot> outgoing;
  std::vector<Slots::Slot> incoming;
  for (const Side edge : edges) {
    if (!exchanger_->has_neighbour(edge)) continue;
    exchanges_ = ring.exchanges();
    sent_[edge] = numbering.unknowns_in(ring.sent(tile, edge));
    received_[edge] = numbering.unknowns_in(ring.received(tile, edge));
    int place = exchanger_->lists().first_outgoing(edge);
    for (const int unknown : sent_[edge]) outgoing.push_back({unknown, place++});
    place = exchanger_->lists().first_incoming(edge);
    for (const int unknown : received_[edge]) incoming.push_back({unknown, place++});
  }
  outgoing_ = Slots(outgoing);
  incoming_ = Slots(incoming);
}

void Border::fill_ghosts(double* on_device) const {
  for (int round = 0; round < exchanges_; ++round) {
    outgoing_.pack(on_device, exchanger_->values());
    exchanger_->exchange();
    incoming_.unpack(exchanger_->values(), on_device);
  }
}

}  // namespace halolab::aggregation
