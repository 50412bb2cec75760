#include "halolab/exchange/transports/eager_limit.hpp"

#include <fmt/core.h>

#include <utility>

#include "halolab/error.hpp"
#include "halolab/mpi/abandon.hpp"

namespace halolab {

PerSide<SendMode> standard_sends(const Links& links, std::optional<std::int64_t> eager_limit) {
  PerSide<SendMode> modes;
  if (!eager_limit) return modes;
  for (const Link& link : links) {
    const bool is_buffered = link.bytes <= *eager_limit;
    if (is_buffered && link.room > largest_count) {
      throw Error(Fault::input, fmt::format("a halo message of {} bytes is more than MPI can pack "
                                            "into a buffer; use an eager limit below 2 GiB",
                                            link.bytes));
    }
    modes[link.side] = is_buffered ? SendMode::buffered : SendMode::synchronous;
  }
  return modes;
}

std::int64_t bytes_of_buffered_sends(const Links& links, std::int64_t eager_limit) {
  std::int64_t bytes = 0;
  for (const Link& link : links) {
    if (link.bytes <= eager_limit) bytes += 2 * link.room;
  }
  return bytes;
}

BufferedSends::~BufferedSends() {
  try {
    for (auto& of_link : copies_.values) {
      for (Copy& copy : of_link) await(copy);
    }
  } catch (const Error&) {
    mpi::abandon(copies_);
  }
}

void BufferedSends::await(Copy& copy) const {
  if (copy.request != MPI_REQUEST_NULL) comm_.wait(copy.request);
}

// A receive of any datatype matches what was packed from the same one.
void BufferedSends::send(const Message& message, const Link& to) {
  auto& [copy, previous] = copies_[to.side];
  std::swap(copy, previous);
  await(copy);
  int room = 0;
  mpi::check(MPI_Pack_size(message.count, message.type, comm_.get(), &room));
  copy.bytes.resize(room);
  int packed = 0;
  mpi::check(MPI_Pack(message.data, message.count, message.type, copy.bytes.data(), room, &packed,
                      comm_.get()));
  const mpi::InCall in_call("MPI_Isend", to.peer);
  mpi::check(MPI_Isend(copy.bytes.data(), packed, MPI_PACKED, to.peer, to.send_tag(), comm_.get(),
                       &copy.request));
}

}  // namespace halolab
