#include "halolab/exchange/persistent.hpp"

namespace halolab {

std::span<MPI_Request> PersistentRequests::get(MPI_Comm comm, const Links& links,
                                               const Payloads& payloads) {
  for (Set& set : sets_) {
    if (set.identity == payloads.identity()) return set.requests;
  }
  // More than any solver swaps, yet a bound for a caller whose fields come and go.
  constexpr std::size_t most_sets = 32;
  if (sets_.size() == most_sets) sets_.pop_front();

  Set& set = sets_.emplace_back();
  set.identity = payloads.identity();
  for (const Link& link : links) {
    const Message in = payloads.incoming(link);
    mpi::check(MPI_Recv_init(in.address(), in.count, in.type, link.peer, link.receive_tag(), comm,
                             set.owners.emplace_back().out()));
  }
  for (const Link& link : links) {
    const Message out = payloads.outgoing(link);
    mpi::check(MPI_Send_init(out.address(), out.count, out.type, link.peer, link.send_tag(), comm,
                             set.owners.emplace_back().out()));
  }
  for (const auto& owner : set.owners) set.requests.push_back(owner.get());
  return set.requests;
}

}  // namespace halolab
