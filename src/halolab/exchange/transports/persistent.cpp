#include "halolab/exchange/transports/persistent.hpp"

#include <algorithm>

namespace halolab {

std::span<MPI_Request> PersistentRequests::get(MPI_Comm comm, const Links& links,
                                               const Messages& messages,
                                               const PerSide<SendMode>& sends) {
  for (Set& set : sets_) {
    const auto is_the_same = [&](const Link& link) {
      return set.messages.out[link.side] == messages.out[link.side] &&
             set.messages.in[link.side] == messages.in[link.side];
    };
    if (std::all_of(links.begin(), links.end(), is_the_same)) return set.requests;
  }
  // More than any solver swaps, yet a bound for a caller whose fields come and go.
  constexpr std::size_t most_sets = 32;
  if (sets_.size() == most_sets) sets_.pop_front();

  Set& set = sets_.emplace_back();
  set.messages = messages;
  for (const Link& link : links) {
    const Message& in = messages.in[link.side];
    mpi::check(MPI_Recv_init(in.data, in.count, in.type, link.peer, link.receive_tag(), comm,
                             set.owners.emplace_back().out()));
  }
  for (const Link& link : links) {
    if (sends[link.side] == SendMode::buffered) continue;
    const Message& out = messages.out[link.side];
    const auto init = sends[link.side] == SendMode::synchronous ? MPI_Ssend_init : MPI_Send_init;
    mpi::check(init(out.data, out.count, out.type, link.peer, link.send_tag(), comm,
                    set.owners.emplace_back().out()));
  }
  for (const auto& owner : set.owners) set.requests.push_back(owner.get());
  return set.requests;
}

}  // namespace halolab
