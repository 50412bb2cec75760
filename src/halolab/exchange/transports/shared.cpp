// Within a node, a rank packs its messages into boxes in shared memory and counts up, and its
// neighbours unpack them from there. Those that leave the node go through MPI.
//
// The two ends of a link have a box each, and swap them after every exchange. So a rank fills the
// box that it has just emptied. Nobody else can be using that one, and its cache lines are already
// this core's: those of a box that the neighbour had read would first have to be taken back.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "halolab/exchange/kept_communicators.hpp"
#include "halolab/exchange/transport.hpp"
#include "halolab/field/field.hpp"
#include "halolab/mpi/shared_memory.hpp"

namespace halolab {
namespace {

using Counter = std::atomic_ref<std::uint64_t>;
static_assert(Counter::is_always_lock_free, "or it would not work between processes");

// One rank's segment: the number of exchanges that it has posted, and then a box for each link.
struct Segment {
  static constexpr std::size_t line = mpi::SharedMemory::line_bytes;
  static std::size_t bytes(const Links& links) { return line + links.room(); }

  Counter posted() const { return Counter(*reinterpret_cast<std::uint64_t*>(first)); }
  std::byte* box_of(const Link& link) const { return first + line + link.offset; }

  std::byte* first;
};

enum class Route { box, message };

// A box saves MPI's calls and a copy. But MPI can move a single row from one field straight into
// another, which wins for a long row if the two cores share no cache.
bool is_faster_by_mpi(const Payload& payload, const Link& link) {
  constexpr std::int64_t longest_boxed_row = 32 << 10;
  return payload.has_single_rows && !payload.has_room_for_stamp && offset(link.side).x == 0 &&
         link.bytes > longest_boxed_row;
}

// Both ends of a link choose the same route.
Links links_by(Route route, const mpi::NodeRanks& node, const Pattern& pattern, int rank) {
  const Links all(pattern, rank);
  PerSide<bool> kept;
  for (const Link& link : all) {
    const bool boxed = node.translate(link.peer) && !is_faster_by_mpi(pattern.payload, link);
    kept[link.side] = boxed == (route == Route::box);
  }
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
                  const ExchangeOptions& options, std::shared_ptr<const mpi::NodeRanks> node)
      : comm_(comm),
        boxed_(links_by(Route::box, *node, pattern, comm.rank())),
        memory_(std::move(node), Segment::bytes(boxed_)),
        own_{memory_.segment_of(comm.rank())},
        by_mpi_(make_executor(comm, links_by(Route::message, memory_.ranks(), pattern, comm.rank()),
                              overlapping(options))) {
    for (const Link& link : boxed_) {
      const Links theirs = links_by(Route::box, memory_.ranks(), pattern, link.peer);
      const Segment segment{memory_.segment_of(link.peer)};
      neighbours_.push_back({link,
                             segment.posted(),
                             {own_.box_of(link), segment.box_of(*theirs.on(opposite(link.side)))}});
    }
    std::fill_n(own_.first, Segment::bytes(boxed_), std::byte{});
    memory_.barrier(comm);
  }

  void place(Messages& messages) const override {
    for (const Neighbour& each : neighbours_) {
      messages.out[each.link.side].data = each.boxes[exchanges_ % 2];
      messages.in[each.link.side].data = each.boxes[1 - exchanges_ % 2];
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
    Counter posted;
    std::array<std::byte*, 2> boxes;  // in this rank's segment, and in the neighbour's
  };

  // A rank with a core of its own spins for some microseconds. After that it yields, and lets MPI
  // work, since the neighbour may itself be waiting for an earlier message of this rank's.
  void await(const Neighbour& neighbour) const {
    constexpr int spins = 20'000;
    const auto has_posted = [&] {
      return neighbour.posted.load(std::memory_order_acquire) >= exchanges_;
    };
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
  Segment own_;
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
  auto node = KeptCommunicators::kept_or_new<mpi::NodeRanks>(
      pattern, [&] { return mpi::NodeRanks(comm, has_tile); });
  if (!has_tile) return nullptr;
  return std::make_unique<SharedTransport>(comm, pattern, options, std::move(node));
}

std::string shared_calls(const ModeSpec& mode, mpi::Waiting waiting) {
  return "stores, MPI_Win_sync; if off-node or a long row: " + point_to_point.calls(mode, waiting);
}

}  // namespace

const TransportSpec shared_boxes{.make = make_shared_transport,
                                 .calls = shared_calls,
                                 .has_collective_setup = true,
                                 .uses_shared_memory = true};

}  // namespace halolab
