#include <algorithm>
#include <map>
#include <vector>

#include "halolab/exchange/tile_ranks.hpp"
#include "halolab/exchange/transport.hpp"

namespace halolab {
namespace {

// One type for several messages of one base, in the given order.
mpi::Datatype joined_messages(const std::vector<Message>& messages) {
  std::vector<int> counts;
  std::vector<MPI_Aint> offsets;
  std::vector<MPI_Datatype> types;
  for (const Message& message : messages) {
    counts.push_back(message.count);
    offsets.push_back((message.offset - messages.front().offset) * MPI_Aint{sizeof(double)});
    types.push_back(message.type);
  }
  mpi::Datatype type;
  mpi::check(MPI_Type_create_struct(static_cast<int>(messages.size()), counts.data(),
                                    offsets.data(), types.data(), type.out()));
  mpi::check(MPI_Type_commit(type.out()));
  return type;
}

// The arguments of MPI_Neighbor_alltoallw for one direction, a block for each peer.
struct PeerBlocks {
  std::vector<int> counts;
  std::vector<MPI_Aint> offsets;
  std::vector<MPI_Datatype> types;
  std::vector<mpi::Datatype> owned;
  MPI_Aint origin = 0;  // the cell of the messages' base from which the offsets count

  void add(const std::vector<Message>& messages) {
    Message block = messages.front();
    if (messages.size() > 1) {
      block.count = 1;
      block.type = owned.emplace_back(joined_messages(messages)).get();
    }
    counts.push_back(block.count);
    offsets.push_back(block.offset * MPI_Aint{sizeof(double)});
    types.push_back(block.type);
  }

  // Both directions may lie in one field, and MPI forbids passing one address as both buffers.
  void count_from_first_block() {
    const MPI_Aint first = *std::min_element(offsets.begin(), offsets.end());
    for (MPI_Aint& offset : offsets) offset -= first;
    origin = first / MPI_Aint{sizeof(double)};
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
  NeighborTransport(const mpi::Communicator& comm, const Pattern& pattern,
                    const ExchangeOptions& options, const TileRanks& ranks)
      : comm_(comm),
        links_(pattern, comm.rank()),
        payloads_(links_, pattern, comm.rank(), with_one_base(options)) {
    std::map<int, std::vector<Message>> outgoing;
    std::map<int, std::vector<Message>> incoming;
    for (const Side direction : all_sides) {
      if (const Link* to = links_.on(direction)) {
        outgoing[to->peer].push_back(payloads_.outgoing(*to));
      }
      if (const Link* from = links_.on(opposite(direction))) {
        incoming[from->peer].push_back(payloads_.incoming(*from));
      }
    }
    std::vector<int> peers;
    for (const auto& [peer, messages] : outgoing) {
      peers.push_back(ranks.translate(peer));
      sends_.add(messages);
      receives_.add(incoming[peer]);
    }
    sends_.count_from_first_block();
    receives_.count_from_first_block();
    const int degree = static_cast<int>(peers.size());
    const std::vector<int> weights(peers.size(), 1);
    const mpi::InCall in_call("MPI_Dist_graph_create_adjacent");
    mpi::check(MPI_Dist_graph_create_adjacent(ranks.get(), degree, peers.data(), weights.data(),
                                              degree, peers.data(), weights.data(), MPI_INFO_NULL,
                                              /*reorder=*/0, graph_.out()));
  }

  void pack(const Field& field) override { payloads_.pack(field); }
  void unpack() override { payloads_.unpack(); }

  void start(DelayLine& delays) override {
    delays.depart_all();
    const Timeline::Scope scope(comm_.timeline(), Activity::wait);
    const mpi::InCall in_call("MPI_Neighbor_alltoallw");
    const double* from = payloads_.outgoing(*links_.begin()).base + sends_.origin;
    double* to = payloads_.incoming(*links_.begin()).base + receives_.origin;
    if (comm_.waiting() == mpi::Waiting::block) {
      return mpi::check(MPI_Neighbor_alltoallw(
          from, sends_.counts.data(), sends_.offsets.data(), sends_.types.data(), to,
          receives_.counts.data(), receives_.offsets.data(), receives_.types.data(), graph_.get()));
    }
    MPI_Request request = MPI_REQUEST_NULL;
    mpi::check(MPI_Ineighbor_alltoallw(from, sends_.counts.data(), sends_.offsets.data(),
                                       sends_.types.data(), to, receives_.counts.data(),
                                       receives_.offsets.data(), receives_.types.data(),
                                       graph_.get(), &request));
    comm_.wait(request);
  }

 private:
  const mpi::Communicator& comm_;
  Links links_;
  Payloads payloads_;
  PeerBlocks sends_;
  PeerBlocks receives_;
  mpi::Comm graph_;
};

std::unique_ptr<Transport> make_neighbor_transport(const mpi::Communicator& comm,
                                                   const Pattern& pattern,
                                                   const ExchangeOptions& options) {
  const TileRanks ranks(comm, pattern.decomposition);
  if (!pattern.decomposition.index(comm.rank())) return nullptr;
  return std::make_unique<NeighborTransport>(comm, pattern, options, ranks);
}

std::string neighbor_calls(const ModeSpec&, mpi::Waiting waiting) {
  return waiting == mpi::Waiting::poll ? "MPI_Ineighbor_alltoallw, MPI_Testall"
                                       : "MPI_Neighbor_alltoallw";
}

}  // namespace

const TransportSpec neighbor_collective{
    .make = make_neighbor_transport, .calls = neighbor_calls, .has_collective_setup = true};

}  // namespace halolab
