#include "halolab/solver/methods/aggregation/node_traffic.hpp"

namespace halolab::aggregation {
namespace {

using Slot = NodeTraffic::Slot;

DeviceArray<Slot> on_device(const std::vector<Slot>& slots) {
  return to_device(make_array("slots", slots));
}

DeviceArray<Slot> end_to_end(const std::vector<int>& nodes) {
  std::vector<Slot> slots;
  for (int place = 0; place < std::ssize(nodes); ++place) {
    if (nodes[place] != nowhere) slots.push_back({nodes[place], place});
  }
  return on_device(slots);
}

Box one_row(const DeviceArray<Slot>& slots) {
  return {{0, static_cast<int>(slots.size())}, {0, 1}};
}

void pack(const DeviceArray<Slot>& slots, const double* vector, double* messages) {
  const Slot* slot = slots.data();
  for_each_cell(
      "halolab::aggregation::pack", one_row(slots),
      KOKKOS_LAMBDA(int n, int) { messages[slot[n].place] = vector[slot[n].node]; });
}

void unpack(const DeviceArray<Slot>& slots, const double* messages, double* vector) {
  const Slot* slot = slots.data();
  for_each_cell(
      "halolab::aggregation::unpack", one_row(slots),
      KOKKOS_LAMBDA(int n, int) { vector[slot[n].node] = messages[slot[n].place]; });
}

}  // namespace

NodeTraffic::NodeTraffic(const mpi::Communicator& comm, const HostGraph& host)
    : exchanger_(host.exchanger),
      exported_(end_to_end(host.exported.nodes)),
      imported_(end_to_end(host.imported.nodes)),
      restricted_to_(end_to_end(host.restricted_to)),
      exports_(comm, host.exported.parcels),
      imports_(comm, host.imported.parcels) {
  const auto pitch = static_cast<int>(exchanger_->rows().pitch);
  std::vector<Slot> edge_nodes;
  std::vector<Slot> ghost_nodes;
  for (const Side edge : edges) {
    if (!exchanger_->has_neighbour(edge)) continue;
    has_neighbours_ = true;
    int place = Lists::outgoing_row(edge) * pitch;
    for (const int node : host.numbering.edge_nodes[edge]) edge_nodes.push_back({node, place++});
    place = Lists::incoming_row(edge) * pitch;
    for (const int node : host.numbering.ghost_nodes[edge]) ghost_nodes.push_back({node, place++});
  }
  edge_nodes_ = on_device(edge_nodes);
  ghosts_ = on_device(ghost_nodes);
}

void NodeTraffic::fill_ghosts(double* u) {
  if (!has_neighbours_) return;
  double* const lists = &exchanger_->rows()(0, 0);
  pack(edge_nodes_, u, lists);
  exchanger_->exchange();
  unpack(ghosts_, lists, u);
}

void NodeTraffic::gather(double* b) {
  pack(exported_, b, exports_.data());
  send_and_receive(exports_, imports_);
  unpack(restricted_to_, imports_.data(), b);
}

void NodeTraffic::scatter(double* u) {
  pack(imported_, u, imports_.data());
  send_and_receive(imports_, exports_);
  unpack(exported_, exports_.data(), u);
}

}  // namespace halolab::aggregation
