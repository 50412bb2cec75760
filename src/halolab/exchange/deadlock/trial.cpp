#include "halolab/exchange/deadlock/trial.hpp"

#include <algorithm>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/exchange/deadlock/explanation.hpp"
#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/exchange/exchanger.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// A slow rank is never taken for a deadlock, so this need only cover MPI's making of connections.
constexpr double patience = 1.0;
// MPI may treat the first message to a peer, which makes the connection, unlike the later ones.
constexpr int exchanges = 2;

// The cells do not matter, so all arrays can lie in the same bytes, and without a pitch all rows.
std::size_t bytes_to_hold(std::span<const Layout> layouts) {
  std::ptrdiff_t most = 0;
  for (const Layout& layout : layouts) {
    for (const Patch& patch : layout.received.values) {
      const std::ptrdiff_t last_row = (patch.first_row + patch.rows - 1) * layout.pitch;
      most = std::max(most, layout.origin + last_row + patch.first_byte + patch.row_bytes);
    }
  }
  return most;
}

Cycle cycle_in_trial(const mpi::Communicator& comm, const Pattern& pattern,
                     std::span<const Layout> layouts, const ExchangeOptions& options) {
  DeviceArray<std::byte> scratch;
  mpi::agree(comm, [&] {
    scratch = make_unset_array<std::byte, Memory>("trial", bytes_to_hold(layouts));
  });
  std::vector<Rows> arrays;
  for (const Layout& layout : layouts)
    arrays.push_back({scratch.data() + layout.origin, layout.pitch});
  mpi::Communicator polling(comm.get());
  polling.set_waiting(mpi::Waiting::poll);
  DeadlockWatch watch(polling, patience);
  Exchanger exchanger(polling, pattern, layouts,
                      {.mode = options.mode,
                       .packing = options.packing,
                       .watch = &watch,
                       .gpu_aware = options.gpu_aware,
                       .eager_limit = options.eager_limit});
  for (int n = 0; n < exchanges && pattern.decomposition.index(comm.rank()); ++n) {
    // A stamp makes the longest messages.
    pattern.payload.has_room_for_stamp ? exchanger.start(Stamp{}) : exchanger.start(arrays);
    exchanger.finish();
  }
  polling.barrier();  // a rank that is done must still pass the alarm on
  return watch.finish();
}

}  // namespace

void refuse_if_it_deadlocks(const mpi::Communicator& comm, const Pattern& pattern,
                            std::span<const Layout> layouts, const ExchangeOptions& options) {
  const Cycle cycle = cycle_in_trial(comm, pattern, layouts, options);
  if (cycle.empty()) return;
  throw SharedError(Fault::input,
                    explain_deadlock(cycle, pattern.decomposition, options, pattern.corners,
                                     mpi::gather_hosts(comm)) +
                        "\n\nUse the mode nonblocking, which posts every receive before it waits.");
}

}  // namespace halolab
