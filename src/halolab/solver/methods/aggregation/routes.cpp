#include "halolab/solver/methods/aggregation/routes.hpp"

#include <algorithm>
#include <cmath>

#include "halolab/exchange/peer_messages.hpp"

namespace halolab::aggregation {
namespace {

// Narrower tiles, with an unknown in each cell, spend longer exchanging than computing.
constexpr int narrowest_tile = on_host ? 16 : 256;

std::vector<int> ranks_holding(const Decomposition& tiles, const Box& cells) {
  std::vector<int> ranks;
  if (cells.empty()) return ranks;
  const auto spanned = [](const Partition& cut, const Range& range) {
    return Range{cut.tile_of_cell(range.begin), cut.tile_of_cell(range.end - 1) + 1};
  };
  visit_cells({spanned(tiles.x, cells.x), spanned(tiles.y, cells.y)}, [&](int column, int row) {
    ranks.push_back(tiles.rank_of({column, row}));
  });
  return ranks;
}

Route route_between(const Box& fine_tile, const Box& coarse_tile, int peer) {
  return {peer, blocks_touching(fine_tile).within(coarse_tile),
          blocks_beginning_in(fine_tile).within(coarse_tile)};
}

Messages send_with_sizes(const mpi::Communicator& comm, const Routes& routes,
                         const Messages& messages,
                         const std::vector<std::int64_t>& incoming_sizes) {
  std::vector<PeerMessages::Message> to;
  std::vector<PeerMessages::Message> from;
  for (const Route& route : routes.outgoing)
    to.push_back({route.peer, std::ssize(messages[to.size()])});
  for (const Route& route : routes.incoming)
    from.push_back({route.peer, incoming_sizes[from.size()]});
  PeerMessages outgoing(comm, to);
  PeerMessages incoming(comm, from);
  for (std::size_t n = 0; n < to.size(); ++n) {
    std::copy(messages[n].begin(), messages[n].end(), outgoing.data(n));
  }
  send_and_receive(outgoing, incoming);
  Messages received;
  for (std::size_t n = 0; n < from.size(); ++n)
    received.emplace_back(incoming.data(n), incoming.data(n + 1));
  return received;
}

double unknowns_a_block(const Decomposition& fine, std::int64_t unknowns) {
  return static_cast<double>(unknowns) / static_cast<double>(blocks_touching(fine.box()).cells());
}

}  // namespace

Patches patches_below(const Decomposition& fine, std::int64_t unknowns) {
  const double density = unknowns_a_block(fine, unknowns);
  return {density <= 2 ? 8 : density <= 8 ? 4 : density <= 32 ? 2 : 1};
}

Decomposition coarse_tiles(const Decomposition& fine, std::int64_t unknowns, Patches patches,
                           int reach) {
  const double worthwhile =
      narrowest_tile / std::sqrt(std::max(unknowns_a_block(fine, unknowns), 1.0));
  const int width = std::max({static_cast<int>(std::lround(worthwhile)), reach, 2});
  const auto along = [&](const Partition& cut) {
    return cut.halved().with_cuts_at(2 * patches.blocks, 2 * patches.first_block()).merged(width);
  };
  return {along(fine.x), along(fine.y), fine.rank_map};
}

Routes::Routes(const Decomposition& fine, const Decomposition& coarse, int rank) {
  for (const int peer : ranks_holding(coarse, blocks_touching(fine.tile(rank)))) {
    if (peer != rank) outgoing.push_back(route_between(fine.tile(rank), coarse.tile(peer), peer));
  }
  for (const int peer : ranks_holding(fine, cells_of(coarse.tile(rank)).within(fine.box()))) {
    if (peer != rank) incoming.push_back(route_between(fine.tile(peer), coarse.tile(rank), peer));
  }
}

Messages send_along(const mpi::Communicator& comm, const Routes& routes, const Messages& messages) {
  Messages sizes;
  for (const auto& message : messages) sizes.push_back({static_cast<double>(message.size())});
  std::vector<std::int64_t> incoming_sizes(routes.incoming.size(), 1);
  const Messages announced = send_with_sizes(comm, routes, sizes, incoming_sizes);
  std::transform(announced.begin(), announced.end(), incoming_sizes.begin(),
                 [](const auto& size) { return static_cast<std::int64_t>(size.front()); });
  return send_with_sizes(comm, routes, messages, incoming_sizes);
}

}  // namespace halolab::aggregation
