#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "halolab/exchange/buffer.hpp"
#include "halolab/exchange/transport.hpp"
#include "halolab/exchange/transports/linked_ranks.hpp"
#include "halolab/mpi/owned_window.hpp"

namespace halolab {
namespace {

// What a rank asserts when it knows that its peers have posted.
#ifdef OPEN_MPI
constexpr int already_posted = 0;  // with MPI_MODE_NOCHECK, Open MPI 5.0 never ends the epoch
#else
constexpr int already_posted = MPI_MODE_NOCHECK;
#endif

// A window over a buffer for the incoming messages. It cannot be over the ghosts themselves,
// because it serves many fields.
class Inbox {
 public:
  // Collective. The bytes are whole cache lines: MPICH 4.0 misplaces puts when a window of the node
  // has an odd length.
  Inbox(std::shared_ptr<const LinkedRanks> ranks, MPI_Aint bytes)
      : window_({std::move(ranks), MessageBuffer(on_host ? 0 : bytes, /*beside_fields=*/false)}),
        data_(window_.support().buffer.data()) {
    MPI_Comm comm = window_.support().ranks->get();
    if constexpr (on_host) {  // memory that MPI allocates can be shared within a node
      const mpi::InCall in_call("MPI_Win_allocate");
      mpi::check(MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, comm, &data_, window_.out()));
      std::fill_n(data_, bytes, std::byte{});
    } else {
      const mpi::InCall in_call("MPI_Win_create");
      mpi::check(MPI_Win_create(data_, bytes, 1, MPI_INFO_NULL, comm, window_.out()));
    }
    mpi::check(MPI_Win_set_errhandler(window(), MPI_ERRORS_RETURN));
  }

  std::byte* data() const { return data_; }
  const LinkedRanks& ranks() const { return *window_.support().ranks; }
  MPI_Win window() const { return window_.get(); }

 private:
  struct Support {
    std::shared_ptr<const LinkedRanks> ranks;
    MessageBuffer buffer;
  };

  mpi::OwnedWindow<Support> window_;
  std::byte* data_;
};

mpi::Group group_of_peers(const Links& links, const LinkedRanks& ranks) {
  std::set<int> distinct;
  for (const Link& link : links) distinct.insert(ranks.translate(link.peer));
  const std::vector<int> peers(distinct.begin(), distinct.end());
  mpi::Group everyone;
  mpi::Group group;
  mpi::check(MPI_Comm_group(ranks.get(), everyone.out()));
  mpi::check(
      MPI_Group_incl(everyone.get(), static_cast<int>(peers.size()), peers.data(), group.out()));
  return group;
}

class RmaTransport final : public Transport {
 public:
  RmaTransport(const mpi::Communicator& comm, const Pattern& pattern,
               std::shared_ptr<const LinkedRanks> ranks)
      : comm_(comm),
        links_(pattern, comm.rank()),
        inbox_(std::move(ranks), links_.room()),
        peers_(group_of_peers(links_, inbox_.ranks())) {
    for (const Link& link : links_) {
      const Links theirs(pattern, link.peer);
      targets_[link.side] = {inbox_.ranks().translate(link.peer),
                             theirs.on(opposite(link.side))->offset};
    }
  }

  void place(Messages& messages) const override {
    for (const Link& link : links_) messages.in[link.side].data = inbox_.data() + link.offset;
  }

  void start(const Messages& messages, DelayLine& delays) override {
    delays.depart_all();
    expose();
    put(messages);
    await();
  }

 private:
  struct Target {
    int rank = 0;
    MPI_Aint offset = 0;
  };

  bool polls() const { return comm_.waiting() == mpi::Waiting::poll; }
  int assertion() const { return polls() ? already_posted : 0; }

  void expose() {
    const Timeline::Scope scope(comm_.timeline(), Activity::receive);
    const mpi::InCall in_call("MPI_Win_post");
    mpi::check(MPI_Win_post(peers_.get(), assertion(), inbox_.window()));
  }

  // MPI_Win_start and MPI_Win_complete spin until the peers have done their part, and neither has a
  // nonblocking twin. Polling ranks wait for empty messages first, which leaves nothing to spin
  // for.
  void greet_peers() {
    if (!polls()) return;
    std::array<MPI_Request, 2 * all_sides.size()> requests{};
    std::size_t open = 0;
    for (const Link& link : links_) {
      mpi::check(MPI_Irecv(nullptr, 0, MPI_BYTE, link.peer, link.receive_tag(), comm_.get(),
                           &requests[open++]));
      mpi::check(MPI_Isend(nullptr, 0, MPI_BYTE, link.peer, link.send_tag(), comm_.get(),
                           &requests[open++]));
    }
    comm_.wait_all({requests.data(), open});
  }

  void begin_access() {
    const mpi::InCall in_call("MPI_Win_start");
    greet_peers();  // they have posted
    mpi::check(MPI_Win_start(peers_.get(), assertion(), inbox_.window()));
  }

  void put(const Messages& messages) {
    const Timeline::Scope scope(comm_.timeline(), Activity::send);
    begin_access();
    for (const Link& link : links_) {
      const Message& message = messages.out[link.side];
      const Message there = message.is_derived_from_bytes
                                ? Message{.count = static_cast<int>(message.bytes)}
                                : contiguous_message(link, nullptr, message.bytes);
      const Target& target = targets_[link.side];
      const mpi::InCall in_call("MPI_Put", link.peer);
      mpi::check(MPI_Put(message.data, message.count, message.type, target.rank, target.offset,
                         there.count, there.type, inbox_.window()));
    }
    const mpi::InCall in_call("MPI_Win_complete");
    greet_peers();  // they have made their puts
    greet_peers();  // they have seen ours, and acknowledged them
    mpi::check(MPI_Win_complete(inbox_.window()));
  }

  void await() {
    const Timeline::Scope scope(comm_.timeline(), Activity::wait);
    const mpi::InCall in_call("MPI_Win_wait");
    if (!polls()) return mpi::check(MPI_Win_wait(inbox_.window()));
    comm_.poll_until([&] {
      int done = 0;
      mpi::check(MPI_Win_test(inbox_.window(), &done));
      return done != 0;
    });
  }

  const mpi::Communicator& comm_;
  Links links_;
  Inbox inbox_;
  mpi::Group peers_;
  PerSide<Target> targets_;
};

std::unique_ptr<Transport> make_rma_transport(const mpi::Communicator& comm, const Pattern& pattern,
                                              const ExchangeOptions&) {
  auto ranks = linked_ranks(comm, pattern);
  if (!ranks->includes_own()) return nullptr;
  return std::make_unique<RmaTransport>(comm, pattern, std::move(ranks));
}

// CUDA-aware UCX has neither windows over device memory nor puts from it.
ExchangeOptions in_host_memory(ExchangeOptions options) {
  options.gpu_aware = false;
  return options;
}

std::string rma_calls(const ModeSpec&, mpi::Waiting waiting) {
  return waiting == mpi::Waiting::poll
             ? "MPI_Win_post, MPI_Irecv, MPI_Isend, MPI_Testall, MPI_Win_start, MPI_Put, "
               "MPI_Win_complete, MPI_Win_test"
             : "MPI_Win_post, MPI_Win_start, MPI_Put, MPI_Win_complete, MPI_Win_wait";
}

}  // namespace

const TransportSpec one_sided{.make = make_rma_transport,
                              .calls = rma_calls,
                              .restricted = in_host_memory,
                              .has_collective_setup = true,
                              .latencies_a_message = 3};  // post, put and complete

}  // namespace halolab
