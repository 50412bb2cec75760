#pragma once

#include <memory>

#include "halolab/solver/methods/aggregation/host_graph.hpp"

namespace halolab::aggregation {

// Moves the values of a level's vectors between ranks.
class GraphTraffic {
 public:
  GraphTraffic(const mpi::Communicator& comm, const HostGraph& host);

  // For the ranks that have a tile.
  void fill_ghosts(double* u);

  // Between the ranks that have an unknown's children and the one that has the unknown.
  bool moves_unknowns() const { return !exports_.empty() || !imports_.empty(); }
  void gather(double* b);
  void scatter(double* u);

  // An unknown, and the place of its value in the messages.
  struct Slot {
    int unknown;
    int place;
  };

 private:
  std::shared_ptr<ListExchanger> exchanger_;
  bool has_neighbours_ = false;
  DeviceArray<Slot> edge_unknowns_;
  DeviceArray<Slot> ghosts_;
  DeviceArray<Slot> exported_;
  DeviceArray<Slot> imported_;
  DeviceArray<Slot> restricted_to_;
  PeerMessages exports_;
  PeerMessages imports_;
};

}  // namespace halolab::aggregation
