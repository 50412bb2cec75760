#pragma once

#include <vector>

#include "halolab/exchange/peer_messages.hpp"
#include "halolab/solver/methods/aggregation/slots.hpp"

namespace halolab::aggregation {

// Unknowns whose values travel between this rank and others, one message after another.
struct Shipment {
  std::vector<PeerMessages::Message> messages;
  std::vector<Slots::Slot> slots;

  void add(int unknown) { slots.push_back({unknown, static_cast<int>(slots.size())}); }
};

struct Shipments {
  Shipment exported;                       // their children are here
  Shipment imported;                       // their children are elsewhere
  std::vector<Slots::Slot> restricted_to;  // the imported ones again, but each only from its maker
};

// Moves values between the ranks that have an unknown's children and the one that has the unknown.
class Shipping {
 public:
  Shipping(const mpi::Communicator& comm, const Shipments& shipments)
      : exported_(shipments.exported.slots),
        imported_(shipments.imported.slots),
        restricted_to_(shipments.restricted_to),
        exports_(comm, shipments.exported.messages),
        imports_(comm, shipments.imported.messages) {}

  bool moves_unknowns() const { return !exports_.empty() || !imports_.empty(); }

  void gather(double* b) {
    exported_.pack(b, exports_.data());
    send_and_receive(exports_, imports_);
    restricted_to_.unpack(imports_.data(), b);
  }
  void scatter(double* u) {
    imported_.pack(u, imports_.data());
    send_and_receive(imports_, exports_);
    exported_.unpack(exports_.data(), u);
  }

 private:
  Slots exported_;
  Slots imported_;
  Slots restricted_to_;
  PeerMessages exports_;
  PeerMessages imports_;
};

}  // namespace halolab::aggregation
