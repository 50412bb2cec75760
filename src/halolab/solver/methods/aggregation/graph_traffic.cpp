#include "halolab/solver/methods/aggregation/graph_traffic.hpp"

namespace halolab::aggregation {
namespace {

using Slot = GraphTraffic::Slot;

DeviceArray<Slot> on_device(const std::vector<Slot>& slots) {
  return to_device(make_array("slots", slots));
}

DeviceArray<Slot> end_to_end(const std::vector<int>& unknowns) {
  std::vector<Slot> slots;
  for (int place = 0; place < std::ssize(unknowns); ++place) {
    if (unknowns[place] != nowhere) slots.push_back({unknowns[place], place});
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
      KOKKOS_LAMBDA(int n, int) { messages[slot[n].place] = vector[slot[n].unknown]; });
}

void unpack(const DeviceArray<Slot>& slots, const double* messages, double* vector) {
  const Slot* slot = slots.data();
  for_each_cell(
      "halolab::aggregation::unpack", one_row(slots),
      KOKKOS_LAMBDA(int n, int) { vector[slot[n].unknown] = messages[slot[n].place]; });
}

}  // namespace

GraphTraffic::GraphTraffic(const mpi::Communicator& comm, const HostGraph& host)
    : exchanger_(host.exchanger),
      exported_(end_to_end(host.exported.unknowns)),
      imported_(end_to_end(host.imported.unknowns)),
      restricted_to_(end_to_end(host.restricted_to)),
      exports_(comm, host.exported.messages),
      imports_(comm, host.imported.messages) {
  std::vector<Slot> edge_unknowns;
  std::vector<Slot> ghost_unknowns;
  for (const Side edge : edges) {
    if (!exchanger_->has_neighbour(edge)) continue;
    has_neighbours_ = true;
    int place = exchanger_->lists().first_outgoing(edge);
    for (const int unknown : host.numbering.edge_unknowns[edge])
      edge_unknowns.push_back({unknown, place++});
    place = exchanger_->lists().first_incoming(edge);
    for (const int unknown : host.numbering.ghost_unknowns[edge])
      ghost_unknowns.push_back({unknown, place++});
  }
  edge_unknowns_ = on_device(edge_unknowns);
  ghosts_ = on_device(ghost_unknowns);
}

void GraphTraffic::fill_ghosts(double* u) {
  if (!has_neighbours_) return;
  double* const lists = exchanger_->values();
  pack(edge_unknowns_, u, lists);
  exchanger_->exchange();
  unpack(ghosts_, lists, u);
}

void GraphTraffic::gather(double* b) {
  pack(exported_, b, exports_.data());
  send_and_receive(exports_, imports_);
  unpack(restricted_to_, imports_.data(), b);
}

void GraphTraffic::scatter(double* u) {
  pack(imported_, u, imports_.data());
  send_and_receive(imports_, exports_);
  unpack(exported_, exports_.data(), u);
}

}  // namespace halolab::aggregation
