#include <set>
#include <vector>

#include "halolab/exchange/tile_ranks.hpp"
#include "halolab/exchange/transport.hpp"

namespace halolab {
namespace {

// A window over a buffer for the incoming messages. It cannot be over the ghosts themselves,
// because it serves many fields.
struct Inbox {
  Inbox(MPI_Comm comm, std::int64_t cells) {
    // Whole cache lines: MPICH 4.0 misplaces puts when a window of the node has an odd length.
    cells = (cells + 7) / 8 * 8;
    const MPI_Aint bytes = cells * MPI_Aint{sizeof(double)};
    if constexpr (on_host) {  // memory that MPI allocates can be shared within a node
      mpi::check(MPI_Win_allocate(bytes, sizeof(double), MPI_INFO_NULL, comm, &data, window.out()));
    } else {
      buffer = MessageBuffer(cells);
      data = buffer.data();
      mpi::check(MPI_Win_create(data, bytes, sizeof(double), MPI_INFO_NULL, comm, window.out()));
    }
    mpi::check(MPI_Win_set_errhandler(window.get(), MPI_ERRORS_RETURN));
  }

  MessageBuffer buffer;
  double* data = nullptr;
  mpi::Window window;
};

mpi::Group group_of_peers(const Links& links, const TileRanks& ranks) {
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
  RmaTransport(const mpi::Communicator& comm, const Pattern& pattern, Packing packing,
               const TileRanks& ranks)
      : comm_(comm),
        links_(pattern, comm.rank()),
        inbox_(ranks.get(), links_.cells()),
        payloads_(links_, pattern, comm.rank(), packing, inbox_.data),
        peers_(group_of_peers(links_, ranks)) {
    for (const Link& link : links_) {
      const Links theirs(pattern, link.peer);
      targets_[link.side] = {ranks.translate(link.peer), theirs.on(opposite(link.side))->offset};
    }
  }

  Payloads& payloads() override { return payloads_; }

  void start() override {
    expose();
    put();
    await();
  }

 private:
  struct Target {
    int rank = 0;
    MPI_Aint offset = 0;
  };

  MPI_Win window() const { return inbox_.window.get(); }

  void expose() {
    const Timeline::Scope scope(comm_.timeline(), Activity::receive);
    mpi::check(MPI_Win_post(peers_.get(), 0, window()));
  }

  void put() {
    const Timeline::Scope scope(comm_.timeline(), Activity::send);
    mpi::check(MPI_Win_start(peers_.get(), 0, window()));
    for (const Link& link : links_) {
      const Message message = payloads_.outgoing(link);
      const Target& target = targets_[link.side];
      mpi::check(MPI_Put(message.address(), message.count, message.type, target.rank, target.offset,
                         static_cast<int>(link.cells), MPI_DOUBLE, window()));
    }
    mpi::check(MPI_Win_complete(window()));
  }

  void await() {
    const Timeline::Scope scope(comm_.timeline(), Activity::wait);
    if (comm_.waiting() == mpi::Waiting::block) return mpi::check(MPI_Win_wait(window()));
    comm_.poll_until([&] {
      int done = 0;
      mpi::check(MPI_Win_test(window(), &done));
      return done != 0;
    });
  }

  const mpi::Communicator& comm_;
  Links links_;
  Inbox inbox_;
  Payloads payloads_;
  mpi::Group peers_;
  PerSide<Target> targets_;
};

}  // namespace

std::unique_ptr<Transport> make_rma_transport(const mpi::Communicator& comm, const Pattern& pattern,
                                              Packing packing) {
  const TileRanks ranks(comm, pattern.decomposition);
  if (!pattern.decomposition.index(comm.rank())) return nullptr;
  return std::make_unique<RmaTransport>(comm, pattern, packing, ranks);
}

}  // namespace halolab
