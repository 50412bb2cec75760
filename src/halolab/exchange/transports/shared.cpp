// Within a node, a rank packs its messages into an outbox in shared memory and counts up, and its
// neighbours unpack them from there. Those that leave the node go through MPI.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "halolab/exchange/transport.hpp"
#include "halolab/field/field.hpp"
#include "halolab/mpi/shared_memory.hpp"

namespace halolab {
namespace {

using Counter = std::atomic_ref<std::uint64_t>;
static_assert(Counter::is_always_lock_free, "or it would not work between processes");

// One rank's segment: the number of exchanges that it has posted, and then two outboxes, which it
// uses in turn. Two are enough: before it fills one again, it has seen every neighbour's next post,
// and a neighbour posts only after it has emptied the last.
class Outboxes {
 public:
  Outboxes(std::byte* segment, const Links& links)
      : segment_(segment), box_bytes_(box_bytes(links)) {}

  static std::size_t bytes(const Links& links) { return line + 2 * box_bytes(links); }

  Counter posted() const { return Counter(*reinterpret_cast<std::uint64_t*>(segment_)); }
  std::byte* box_of(std::uint64_t exchange) const {
    return segment_ + line + exchange % 2 * box_bytes_;
  }

 private:
  static constexpr std::size_t line = mpi::SharedMemory::line_bytes;
  static std::size_t box_bytes(const Links& links) {
    return (links.room() + line - 1) / line * line;
  }

  std::byte* segment_;
  std::size_t box_bytes_;
};

enum class Route { outbox, message };

// Both ends of a link choose the same route.
Links links_by(Route route, const mpi::NodeRanks& node, const Pattern& pattern, int rank) {
  const Links all(pattern, rank);
  PerSide<bool> kept;
  for (const Link& link : all)
    kept[link.side] = node.translate(link.peer).has_value() == (route == Route::outbox);
  return all.only(kept);
}

// Its `start` returns with the messages under way.
ExchangeOptions overlapping(ExchangeOptions options) {
  options.mode = Mode::overlap;
  return options;
}

class SharedTransport final : public Transport {
 public:
  SharedTransport(const mpi::Communicator& comm, const Pattern& pattern,
                  const ExchangeOptions& options, mpi::NodeRanks node)
      : comm_(comm),
        boxed_(links_by(Route::outbox, node, pattern, comm.rank())),
        memory_(std::move(node), Outboxes::bytes(boxed_)),
        own_(memory_.segment_of(comm.rank()), boxed_),
        by_mpi_(make_executor(comm, links_by(Route::message, memory_.ranks(), pattern, comm.rank()),
                              overlapping(options))) {
    for (const Link& link : boxed_) {
      const Links theirs = links_by(Route::outbox, memory_.ranks(), pattern, link.peer);
      neighbours_.push_back({link, Outboxes(memory_.segment_of(link.peer), theirs),
                             theirs.on(opposite(link.side))->offset});
    }
    std::fill_n(memory_.segment_of(comm.rank()), Outboxes::bytes(boxed_), std::byte{});
    memory_.barrier(comm);
  }

  void place(Messages& messages) const override {
    for (const auto& [link, outboxes, offset] : neighbours_) {
      messages.out[link.side].data = own_.box_of(exchanges_ + 1) + link.offset;
      messages.in[link.side].data = outboxes.box_of(exchanges_ + 1) + offset;
    }
  }

  void start(const Messages& messages, DelayLine& delays) override {
    for (const Link& link : boxed_) delays.depart(link);
    memory_.sync();
    own_.posted().store(++exchanges_, std::memory_order_release);
    by_mpi_->start(messages, delays);
    by_mpi_->finish();
    const Timeline::Scope scope(comm_.timeline(), Activity::wait);
    for (const Neighbour& each : neighbours_) await(each);
    memory_.sync();
  }

 private:
  struct Neighbour {
    Link link;
    Outboxes outboxes;
    std::int64_t offset;  // of its message for this rank, in either outbox
  };

  // A rank with a core of its own spins for some microseconds. After that it yields, and lets MPI
  // work, since the neighbour may itself be waiting for an earlier message of this rank's.
  void await(const Neighbour& neighbour) const {
    constexpr int spins = 20'000;
    const Counter posted = neighbour.outboxes.posted();
    const auto has_posted = [&] { return posted.load(std::memory_order_acquire) >= exchanges_; };
    for (int spin = 0; spin < spins && comm_.waiting() == mpi::Waiting::block; ++spin) {
      if (has_posted()) return;
    }
    const mpi::InCall in_call("an exchange through shared memory", neighbour.link.peer);
    comm_.poll_until([&] {
      int ignored = 0;
      if (has_posted()) return true;
      mpi::check(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_.get(), &ignored, MPI_STATUS_IGNORE));
      return false;
    });
  }

  const mpi::Communicator& comm_;
  Links boxed_;
  mpi::SharedMemory memory_;
  Outboxes own_;
  std::unique_ptr<Transport> by_mpi_;
  std::vector<Neighbour> neighbours_;
  std::uint64_t exchanges_ = 0;
};

std::unique_ptr<Transport> make_shared_transport(const mpi::Communicator& comm,
                                                 const Pattern& pattern,
                                                 const ExchangeOptions& options) {
  // A GPU's kernels cannot reach a window of shared memory.
  if (!on_host) return point_to_point.make(comm, pattern, options);
  const bool has_tile = pattern.decomposition.index(comm.rank()).has_value();
  mpi::NodeRanks node(comm, has_tile);
  if (!has_tile) return nullptr;
  return std::make_unique<SharedTransport>(comm, pattern, options, std::move(node));
}

std::string shared_calls(const ModeSpec& mode, mpi::Waiting waiting) {
  return "stores, MPI_Win_sync; off-node: " + point_to_point.calls(mode, waiting);
}

}  // namespace

const TransportSpec shared_outboxes{.make = make_shared_transport,
                                    .calls = shared_calls,
                                    .has_collective_setup = true,
                                    .uses_shared_memory = true};

}  // namespace halolab
