#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "halolab/exchange/buffer.hpp"
#include "halolab/exchange/copies.hpp"
#include "halolab/exchange/layout.hpp"
#include "halolab/exchange/stamp.hpp"
#include "halolab/exchange/transport.hpp"
#include "halolab/mpi/handle.hpp"

namespace halolab {

// Turns the patches of some arrays into one message a link, and back. It decides once which
// messages MPI takes from an array itself and which are copied, so an exchange only fills in
// addresses.
class Packer {
 public:
  // `transport` is null without links, and must outlive the packer.
  Packer(const Links& links, std::span<const Layout> layouts, const Transport* transport,
         const ExchangeOptions& options);

  // Readies the messages, and fills the ghosts of a tile that is its own neighbour.
  const Messages& pack(std::span<const Rows> arrays, Lending lending = Lending::allowed);
  // Readies messages that hold no cells, but end with a stamp.
  const Messages& pack(const Stamp& stamp);
  // After a stamp there are no arrays. On a GPU it returns at once.
  void unpack(std::span<const Rows> arrays);

  // The latest that came along this link, in any exchange, or else one of zeros.
  Stamp stamp_from(const Link& link) const;

 private:
  // A patch of an array, and its place in a message.
  struct Move {
    std::size_t array;
    Patch patch;
    Side side;
    std::int64_t place;
  };
  struct Wrap {
    std::size_t array;
    Patch from;
    Patch to;
  };
  struct InPlace {
    Side side;
    Patch patch;  // of the first array
    Message message;
  };

  InPlace in_place(const Link& link, std::span<const Layout> layouts,
                   PerSide<Patch> Layout::*patches, Packing packing);
  void add_moves(std::span<const Layout> layouts, const PerSide<bool>& packed,
                 const PerSide<bool>& unpacked);
  void start_in_buffers();
  Rows own_stamp() const;
  Rows stamp_of(Side side) const;

  Links links_;
  const Transport* transport_;
  std::vector<Move> packs_;
  std::vector<Move> unpacks_;
  std::vector<Wrap> wraps_;
  std::vector<InPlace> sent_in_place_;
  std::vector<InPlace> received_in_place_;
  std::vector<mpi::Datatype> types_;
  MessageBuffer outbox_;
  MessageBuffer inbox_;
  MessageBuffer stamps_;  // where the host and kernels both reach them
  Messages in_buffers_;
  Messages messages_;
  Copies packing_;
  Copies unpacking_;
};

}  // namespace halolab
