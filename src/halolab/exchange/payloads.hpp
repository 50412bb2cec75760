#pragma once

#include <cstddef>
#include <vector>

#include "halolab/exchange/buffer.hpp"
#include "halolab/exchange/links.hpp"
#include "halolab/exchange/patches.hpp"
#include "halolab/mpi/handle.hpp"

namespace halolab {

// The first three arguments of a send or a receive.
struct Message {
  double* base = nullptr;  // of the field or of a buffer
  std::ptrdiff_t offset = 0;
  int count = 0;
  MPI_Datatype type = MPI_DOUBLE;

  double* address() const { return base + offset; }
};

// Where a tile's messages lie in memory, and the copies that put them there and take them away.
class Payloads {
 public:
  // Given an `inbox`, messages arrive there, at their links' offsets, whatever the packing.
  Payloads(const Links& links, const Pattern& pattern, int rank, const ExchangeOptions& options,
           double* inbox = nullptr);

  // Readies the outgoing messages, and fills the ghosts of a tile that is its own neighbour.
  void pack(const Field& field);
  void unpack();

  // Until a field has been packed, a message that lies in the field has no base.
  Message outgoing(const Link& link) const { return locate(routes_[link.side].out, outbox_); }
  Message incoming(const Link& link) const { return locate(routes_[link.side].in, inbox_); }
  // Messages have the same addresses for all fields that give the same value here.
  const void* identity() const { return any_in_field_ ? field_ : nullptr; }

 private:
  struct Place {
    bool in_field = false;
    Message message;
  };
  struct Route {
    Place out;
    Place in;
  };
  // A copy between a part of the field and a place in a buffer, or in the field itself.
  struct Move {
    Box shape;
    std::ptrdiff_t in_field;
    std::ptrdiff_t elsewhere;
  };

  Message locate(const Place& place, double* buffer) const {
    Message message = place.message;
    message.base = place.in_field ? field_ : buffer;
    return message;
  }
  std::ptrdiff_t offset_of(const Box& part) const;
  Message describe_in_field(const Box& part, Packing packing);
  void add_route(const Link& link, const Box& sent, const Box& received, Packing packing);

  Box storage_;
  PerSide<Route> routes_;
  std::vector<mpi::Datatype> types_;
  std::vector<Move> packs_;
  std::vector<Move> unpacks_;
  std::vector<Move> wraps_;
  MessageBuffer send_buffer_;
  MessageBuffer receive_buffer_;
  double* outbox_ = nullptr;
  double* inbox_;
  double* field_ = nullptr;
  bool any_in_field_ = false;
  Patches patches_;
};

}  // namespace halolab
