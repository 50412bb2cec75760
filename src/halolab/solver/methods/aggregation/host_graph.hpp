#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "halolab/exchange/peer_messages.hpp"
#include "halolab/solver/methods/aggregation/aggregates.hpp"
#include "halolab/solver/methods/aggregation/numbering.hpp"

namespace halolab::aggregation {

// Unknowns whose values travel between this rank and others, one message after another.
struct Shipment {
  std::vector<PeerMessages::Message> messages;
  std::vector<int> unknowns;
};

// The ends of a listed link, as they are on any rank.
struct LinkEnds {
  int own_member;
  int far_member;
  signed char step_x;
  signed char step_y;
};

// An aggregation level as it is made, before it goes to the device.
struct HostGraph {
  Decomposition tiles;
  std::int64_t total_unknowns;  // of all ranks
  std::shared_ptr<ListExchanger> exchanger;
  Numbering numbering;
  int vector_size = 0;

  // As in a Graph.
  HostArray<int> first_link{};
  HostArray<double> west{};
  HostArray<double> south{};
  HostArray<double> sink{};
  HostArray<double> weight{};
  HostArray<LinkGroup> links{};
  std::vector<LinkEnds> link_ends{};  // for each slot of each group

  HostArray<int> parents_of_children{};
  Shipment exported{};               // their children are here
  Shipment imported{};               // their children are elsewhere
  std::vector<int> restricted_to{};  // the imported ones again, but each only from its maker

  Stencil first_unknown_of(int i, int j) const {
    const CellOrder& order = numbering.order;
    const int n = order.place_of(i, j);
    return {west(n), west(order.place_of(i + 1, j)), south(n), south(order.place_of(i, j + 1)),
            sink(n)};
  }
};

// Gives the aggregates of a cell of the tile. It is called from several threads.
using AggregatesOf = std::function<void(int i, int j, Aggregates&)>;

// Collective. Fills in the operator of a graph that has its numbering. `inverse_diagonals` has
// 1 / D for each unknown, ghosts too, where D is the sum of its children's diagonals.
void write_operator(HostGraph& graph, const double* inverse_diagonals,
                    const AggregatesOf& aggregates_of);

}  // namespace halolab::aggregation
