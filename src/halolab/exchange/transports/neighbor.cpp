#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "halolab/exchange/kept_communicators.hpp"
#include "halolab/exchange/transport.hpp"
#include "halolab/exchange/transports/linked_ranks.hpp"

namespace halolab {
namespace {

// One type for several messages of one base, in the given order.
mpi::Datatype joined_messages(const std::vector<Message>& messages) {
  std::vector<mpi::Block> blocks;
  for (const Message& message : messages)
    blocks.push_back({message.data - messages.front().data, message.count, message.type});
  return mpi::joined(blocks);
}

// The arguments of MPI_Neighbor_alltoallw for one direction, a block for each peer. They count from
// the first link's message, so they serve every field.
struct PeerBlocks {
  std::vector<int> counts;
  std::vector<MPI_Aint> offsets;
  std::vector<MPI_Datatype> types;
  std::vector<mpi::Datatype> owned;

  void add(const std::vector<Message>& messages, const std::byte* base) {
    Message block = messages.front();
    if (messages.size() > 1) {
      block.count = 1;
      block.type = owned.emplace_back(joined_messages(messages)).get();
    }
    counts.push_back(block.count);
    offsets.push_back(block.data - base);
    types.push_back(block.type);
  }
};

// The call has one base for all messages, so they are all in the field or all in a buffer.
ExchangeOptions with_one_base(ExchangeOptions options) {
  if (options.packing == Packing::automatic) options.packing = Packing::buffer;
  return options;
}

// Libraries disagree about the order of several edges between two ranks, and have swapped such
// halos. Here a peer has one edge, which carries the messages of all its sides.
class NeighborTransport final : public Transport {
 public:
  NeighborTransport(const mpi::Communicator& comm, const Pattern& pattern, const LinkedRanks& ranks)
      : comm_(comm) {
    const Links links(pattern, comm.rank());
    first_side_ = links.begin()->side;
    for (const Link& link : links) sides_of_peers_[link.peer].push_back(link.side);
    graph_ = KeptCommunicators::kept_or_new<mpi::Comm>(pattern, [&] { return new_graph(ranks); });
  }

  void start(const Messages& messages, DelayLine& delays) override {
    if (sends_.counts.empty()) describe(messages);
    delays.depart_all();
    const Timeline::Scope scope(comm_.timeline(), Activity::wait);
    comm_.collective("MPI_Neighbor_alltoallw", MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw,
                     messages.out[first_side_].data, sends_.counts.data(), sends_.offsets.data(),
                     sends_.types.data(), messages.in[first_side_].data, receives_.counts.data(),
                     receives_.offsets.data(), receives_.types.data(), graph_->get());
  }

 private:
  mpi::Comm new_graph(const LinkedRanks& ranks) const {
    std::vector<int> peers;
    for (const auto& entry : sides_of_peers_) peers.push_back(ranks.translate(entry.first));
    const int degree = static_cast<int>(peers.size());
    const std::vector<int> weights(peers.size(), 1);
    mpi::Comm graph;
    const mpi::InCall in_call("MPI_Dist_graph_create_adjacent");
    mpi::check(MPI_Dist_graph_create_adjacent(ranks.get(), degree, peers.data(), weights.data(),
                                              degree, peers.data(), weights.data(), MPI_INFO_NULL,
                                              /*reorder=*/0, graph.out()));
    return graph;
  }

  // Both ends put a peer's messages in the order of their tags. A collective's lengths must agree,
  // so each message is as long as its receiver has room for.
  void describe(const Messages& messages) {
    for (auto [peer, sides] : sides_of_peers_) {
      std::vector<Message> outgoing;
      std::vector<Message> incoming;
      for (const Side side : sides) {
        const Message& out = messages.out[side];
        const Message& in = messages.in[side];
        outgoing.emplace_back(out.bytes < in.bytes ? in : out).data = out.data;
      }
      std::sort(sides.begin(), sides.end(),
                [](Side a, Side b) { return opposite(a) < opposite(b); });
      for (const Side side : sides) incoming.push_back(messages.in[side]);
      sends_.add(outgoing, messages.out[first_side_].data);
      receives_.add(incoming, messages.in[first_side_].data);
    }
  }

  const mpi::Communicator& comm_;
  Side first_side_;
  std::map<int, std::vector<Side>> sides_of_peers_;
  PeerBlocks sends_;
  PeerBlocks receives_;
  std::shared_ptr<const mpi::Comm> graph_;
};

std::unique_ptr<Transport> make_neighbor_transport(const mpi::Communicator& comm,
                                                   const Pattern& pattern, const ExchangeOptions&) {
  const auto ranks = linked_ranks(comm, pattern);
  if (!ranks->includes_own()) return nullptr;
  return std::make_unique<NeighborTransport>(comm, pattern, *ranks);
}

std::string neighbor_calls(const ModeSpec&, mpi::Waiting waiting) {
  return waiting == mpi::Waiting::poll ? "MPI_Ineighbor_alltoallw, MPI_Testall"
                                       : "MPI_Neighbor_alltoallw";
}

}  // namespace

const TransportSpec neighbor_collective{.make = make_neighbor_transport,
                                        .calls = neighbor_calls,
                                        .restricted = with_one_base,
                                        .has_collective_setup = true};

}  // namespace halolab
