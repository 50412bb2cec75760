#include "halolab/exchange/deadlock/trial.hpp"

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

Cycle cycle_in_trial(const mpi::Communicator& comm, const Pattern& pattern,
                     const ExchangeOptions& options) {
  const bool has_tile = pattern.decomposition.index(comm.rank()).has_value();
  Field field;
  mpi::agree(comm, [&] {
    if (!has_tile) return;
    field = make_unset_field("trial", pattern.field_tile(comm.rank()), pattern.field_halo());
  });
  mpi::Communicator polling(comm.get());
  polling.set_waiting(mpi::Waiting::poll);
  DeadlockWatch watch(polling, patience);
  Exchanger exchanger(polling, pattern,
                      {.mode = options.mode,
                       .packing = options.packing,
                       .watch = &watch,
                       .gpu_aware = options.gpu_aware});
  for (int n = 0; has_tile && n < exchanges; ++n) exchanger.exchange(field);
  polling.barrier();  // a rank that is done must still pass the alarm on
  return watch.finish();
}

}  // namespace

void refuse_if_it_deadlocks(const mpi::Communicator& comm, const Pattern& pattern,
                            const ExchangeOptions& options) {
  const Cycle cycle = cycle_in_trial(comm, pattern, options);
  if (cycle.empty()) return;
  throw SharedError(
      Fault::input,
      explain_deadlock(cycle, pattern.decomposition, options.mode, mpi::gather_hosts(comm)) +
          "\n\nUse the mode nonblocking, which posts every receive before it waits.");
}

}  // namespace halolab
