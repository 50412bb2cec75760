#include "halolab/exchange/packer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "halolab/error.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/mpi/datatype.hpp"

namespace halolab {
namespace {

Rows rows_of(const Rows& array, const Patch& patch) {
  return {array.first + patch.first_row * array.pitch + patch.first_byte, array.pitch};
}

// A stamp takes the end of its link's room.
Rows stamp_in(const Message& message, const Link& link) {
  return {message.data + link.room - sizeof(Stamp)};
}

// A single row needs no packing at all. For the rest, our own loops beat MPI's subarrays.
bool can_travel_in_place(const Link& link, std::span<const Layout> layouts, Packing packing) {
  const bool is_countable = link.room <= largest_count;
  const auto fits_datatype = [&](const Layout& layout) {
    return layout.pitch != 0 &&
           (layout.holds_doubles || (is_countable && layout.pitch <= largest_count));
  };
  if (packing == Packing::datatype)
    return std::all_of(layouts.begin(), layouts.end(), fits_datatype);
  return packing == Packing::automatic && layouts.size() == 1 &&
         layouts[0].sent[link.side].rows == 1 && is_countable;
}

// It starts at the patch's first cell.
mpi::Datatype subarray_of(const Layout& layout, const Patch& patch) {
  const auto units = [&](std::ptrdiff_t bytes) {
    return Range{0, static_cast<int>(layout.holds_doubles ? bytes / 8 : bytes)};
  };
  const Range rows{0, patch.rows};
  return mpi::subarray({units(layout.pitch), rows}, {units(patch.row_bytes), rows},
                       layout.holds_doubles ? MPI_DOUBLE : MPI_BYTE);
}

// Of one side's patches in all arrays. It starts at the first of them.
mpi::Datatype datatype_of(std::span<const Layout> layouts, PerSide<Patch> Layout::*patches,
                          Side side) {
  if (layouts.size() == 1) return subarray_of(layouts[0], (layouts[0].*patches)[side]);
  const auto start_in = [&](const Layout& layout) {
    const Patch& patch = (layout.*patches)[side];
    return layout.origin + patch.first_row * layout.pitch + patch.first_byte;
  };
  std::vector<mpi::Datatype> parts;
  std::vector<mpi::Block> blocks;
  for (const Layout& layout : layouts) {
    parts.push_back(subarray_of(layout, (layout.*patches)[side]));
    blocks.push_back({start_in(layout) - start_in(layouts[0]), 1, parts.back().get()});
  }
  return mpi::joined(blocks);
}

void require_countable(const Link& link) {
  if (link.room / 8 <= largest_count) return;
  throw Error(Fault::input, fmt::format("a halo message of {} bytes is more than MPI can count; "
                                        "use a narrower halo or more tiles",
                                        link.bytes));
}

}  // namespace

Packer::Packer(const Links& links, std::span<const Layout> layouts, const Transport* transport,
               const ExchangeOptions& options)
    : links_(links),
      transport_(transport),
      packing_(options.has_host_arrays),
      unpacking_(options.has_host_arrays) {
  Messages of_transport;
  if (transport_ != nullptr) transport_->place(of_transport);
  const bool reachable = options.has_host_arrays || mpi_reaches_fields(options.gpu_aware);
  const Packing packing = reachable ? options.packing : Packing::buffer;
  const auto room_in = [&](MessageBuffer& buffer, const Link& link) {
    if (buffer.data() == nullptr)
      buffer = MessageBuffer(links_.room(), reachable && !options.has_host_arrays);
    return buffer.data() + link.offset;
  };
  PerSide<bool> packed;
  PerSide<bool> unpacked;
  for (const Link& link : links_) {
    require_countable(link);
    const Side side = link.side;
    const bool out_is_free = of_transport.out[side].data == nullptr;
    const bool in_is_free = of_transport.in[side].data == nullptr;
    packed[side] = !out_is_free || !can_travel_in_place(link, layouts, packing);
    // A stamp would not fit among the ghosts.
    unpacked[side] = packed[side] || !in_is_free || links_.have_stamps();
    if (!packed[side]) sent_in_place_.push_back(in_place(link, layouts, &Layout::sent, packing));
    if (!unpacked[side])
      received_in_place_.push_back(in_place(link, layouts, &Layout::received, packing));
    const bool needs_outbox = out_is_free && (packed[side] || links_.have_stamps());
    const bool needs_inbox = in_is_free && unpacked[side];
    in_buffers_.out[side] =
        contiguous_message(link, needs_outbox ? room_in(outbox_, link) : nullptr, link.bytes);
    in_buffers_.in[side] = contiguous_message(link, needs_inbox ? room_in(inbox_, link) : nullptr,
                                              links_.have_stamps() ? link.room : link.bytes);
  }
  add_moves(layouts, packed, unpacked);
  if (links_.have_stamps())
    stamps_ = MessageBuffer((all_sides.size() + 1) * sizeof(Stamp), /*beside_fields=*/false);
}

Packer::InPlace Packer::in_place(const Link& link, std::span<const Layout> layouts,
                                 PerSide<Patch> Layout::*patches, Packing packing) {
  const Patch& first = (layouts[0].*patches)[link.side];
  if (packing != Packing::datatype)
    return {link.side, first, contiguous_message(link, nullptr, link.bytes)};
  types_.push_back(datatype_of(layouts, patches, link.side));
  return {
      link.side, first, {nullptr, 1, types_.back().get(), link.bytes, !layouts[0].holds_doubles}};
}

// In a message, one array's patch follows another's. The moves go array by array, and opposite
// sides follow each other, so that memory is visited once.
void Packer::add_moves(std::span<const Layout> layouts, const PerSide<bool>& packed,
                       const PerSide<bool>& unpacked) {
  PerSide<std::int64_t> place;
  for (std::size_t array = 0; array < layouts.size(); ++array) {
    const Layout& layout = layouts[array];
    for (const Side side : all_sides) {
      if (layout.sent[side].bytes() == 0) continue;
      if (packed[side]) packs_.push_back({array, layout.sent[side], side, place[side]});
      if (unpacked[side]) unpacks_.push_back({array, layout.received[side], side, place[side]});
      if (links_.wraps(side))
        wraps_.push_back({array, layout.sent[opposite(side)], layout.received[side]});
      place[side] += layout.sent[side].bytes();
    }
  }
}

void Packer::start_in_buffers() {
  for (const Link& link : links_) {
    messages_.out[link.side] = in_buffers_.out[link.side];
    messages_.in[link.side] = in_buffers_.in[link.side];
  }
  if (transport_ != nullptr) transport_->place(messages_);
  packing_.clear();
}

const Messages& Packer::pack(std::span<const Rows> arrays, Lending lending) {
  start_in_buffers();
  for (const auto& [side, patch, message] : sent_in_place_) {
    const Rows row = rows_of(arrays[0], patch);
    if (lending == Lending::allowed) {
      (messages_.out[side] = message).data = row.first;
    } else {
      packing_.add({row, {messages_.out[side].data}, patch.row_bytes, 1});
    }
  }
  for (const auto& [side, patch, message] : received_in_place_)
    (messages_.in[side] = message).data = rows_of(arrays[0], patch).first;

  for (const auto& [array, patch, side, place] : packs_) {
    const Rows in_message{messages_.out[side].data + place, patch.row_bytes};
    packing_.add({rows_of(arrays[array], patch), in_message, patch.row_bytes, patch.rows});
  }
  for (const auto& [array, from, to] : wraps_)
    packing_.add({rows_of(arrays[array], from), rows_of(arrays[array], to), to.row_bytes, to.rows});
  packing_.run();
  // This also waits for the last unpacking, whose buffer is about to be reused.
  if (links_.size() > 0) finish_kernels();
  return messages_;
}

const Messages& Packer::pack(const Stamp& stamp) {
  start_in_buffers();
  std::memcpy(own_stamp().first, &stamp, sizeof stamp);
  for (const Link& link : links_) {
    Message& message = messages_.out[link.side];
    message = contiguous_message(link, message.data, link.room);
    packing_.add({own_stamp(), stamp_in(message, link), sizeof stamp, 1});
  }
  packing_.run();
  finish_kernels();
  return messages_;
}

void Packer::unpack(std::span<const Rows> arrays) {
  unpacking_.clear();
  const std::span moves(unpacks_.data(), arrays.empty() ? 0 : unpacks_.size());
  for (const auto& [array, patch, side, place] : moves) {
    const Rows in_message{messages_.in[side].data + place, patch.row_bytes};
    unpacking_.add({in_message, rows_of(arrays[array], patch), patch.row_bytes, patch.rows});
  }
  if (links_.have_stamps() && !on_host) {
    for (const Link& link : links_)
      unpacking_.add(
          {stamp_in(messages_.in[link.side], link), stamp_of(link.side), sizeof(Stamp), 1});
  }
  unpacking_.run();
}

Rows Packer::stamp_of(Side side) const {
  return {stamps_.data() + static_cast<std::size_t>(side) * sizeof(Stamp)};
}

Rows Packer::own_stamp() const { return {stamps_.data() + all_sides.size() * sizeof(Stamp)}; }

// The host may be unable to read a device's messages.
Stamp Packer::stamp_from(const Link& link) const {
  const Rows where = on_host ? stamp_in(messages_.in[link.side], link) : stamp_of(link.side);
  Stamp stamp;
  std::memcpy(&stamp, where.first, sizeof stamp);
  return stamp;
}

}  // namespace halolab
