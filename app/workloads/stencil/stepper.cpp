#include "workloads/stencil/stepper.hpp"

#include <algorithm>
#include <array>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/measure/cpu_time.hpp"
#include "halolab/mpi/abandon.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab::app {
namespace {

StencilFields make_fields(const mpi::Communicator& comm, const StencilCode& code,
                          const Distribution& distribution) {
  const Decomposition& tiles = distribution.decomposition;
  const Box tile = tiles.tile(comm.rank());
  std::optional<StencilFields> fields;
  mpi::agree(comm, [&] {
    fields.emplace(code.table(), tile, code.halo_widths(distribution.halo),
                   code.active().runs_in(tile.grown(distribution.halo), tiles));
  });
  return std::move(fields).value();
}

Exchanger make_exchanger(const mpi::Communicator& comm, const Pattern& pattern,
                         const StencilFields& fields, const ExchangeOptions& options) {
  return {comm, pattern, fields.layouts(pattern, comm.rank()), options};
}

// It counts CPU time, so ranks that share a core take as much longer as real work would.
void keep_threads_busy(double seconds) {
  using Threads = Kokkos::DefaultHostExecutionSpace;
  const auto work = [seconds](int) {
    const double end = thread_cpu_seconds() + seconds;
    while (thread_cpu_seconds() < end) continue;
  };
  Kokkos::parallel_for("halolab::workload::pad",
                       Kokkos::RangePolicy<Threads>(0, Threads().concurrency()), work);
}

// Asking the ranks whether to stop takes a reduction, which the user's code does not have. So they
// agree on a number of steps that lasts a good part of a second, and ask only then. It is
// left out of the timeline, or it would count as one of the user's reductions.
class StopVotes {
 public:
  bool all_stop(const mpi::Communicator& comm, const std::function<bool()>& stop_wanted) {
    constexpr double seconds_between = 0.5;
    constexpr double fastest_growth = 256;
    if (--steps_left_ > 0) return false;
    std::array<double, 2> votes{stop_wanted() ? 1.0 : 0.0, since_last_.seconds()};
    comm.collective("MPI_Allreduce", MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, votes.data(),
                    static_cast<int>(votes.size()), MPI_DOUBLE, MPI_MAX, comm.get());
    steps_left_ = interval_ *= std::min(seconds_between / votes[1], fastest_growth);
    since_last_ = {};
    return votes[0] > 0;
  }

 private:
  double interval_ = 1;
  double steps_left_ = 1;
  Stopwatch since_last_;
};

}  // namespace

Stepper::Stepper(const mpi::Communicator& comm, const StencilCode& code,
                 const Distribution& distribution)
    : comm_(comm),
      table_(code.table()),
      tiles_(distribution.decomposition),
      tile_(tiles_.tile(comm.rank())),
      steps_an_exchange_(distribution.halo / table_.radius),
      fields_(make_fields(comm, code, distribution)),
      exchanger_(make_exchanger(comm, code.pattern(distribution), fields_, distribution.exchange)) {
}

Stepper::~Stepper() {
  if (exchanger_.has_messages_under_way()) mpi::abandon(fields_);
}

void Stepper::iterate(const std::function<bool()>& stop_wanted) {
  for (StopVotes votes; steps_done_ < table_.steps;) {
    step();
    if (table_.reduce_every > 0 && steps_done_ % table_.reduce_every == 0) reduce();
    if (stop_wanted && steps_done_ < table_.steps && votes.all_stop(comm_, stop_wanted)) return;
  }
}

Ending Stepper::ending() {
  return {steps_done_ == table_.steps ? Status::completed : Status::interrupted, steps_done_,
          comm_.reduced(fields_.checksum(), MPI_SUM)};
}

void Stepper::exchange() {
  exchanger_.start(fields_.arrays());
  exchanger_.finish();
}

// A step also computes the ghost cells that the steps before the next exchange will read.
void Stepper::step() {
  const auto since_exchange = static_cast<int>(steps_done_ % steps_an_exchange_);
  const Box box = tile_.grown(table_.radius * (steps_an_exchange_ - 1 - since_exchange));
  if (since_exchange == 0 && exchanger_.overlaps()) {
    compute_while_exchanging(box);
  } else {
    if (since_exchange == 0) exchange();
    compute(box);
  }
  fields_.swap_old_and_new();
  ++steps_done_;
}

// MPI moves messages only inside its calls, so the cells that need no ghosts are taken in bands,
// until the messages have arrived.
void Stepper::compute_while_exchanging(const Box& box) {
  constexpr int bands = 8;
  const Box inner = tile_.grown(-table_.radius);
  Box done{inner.x, {inner.y.begin, inner.y.begin}};
  exchanger_.start(fields_.arrays());
  for (int band = 0; band < bands && !inner.empty() && !exchanger_.progress(); ++band) {
    const Range rows = share(inner.y, bands, band);
    compute({inner.x, rows});
    done.y.end = rows.end;
  }
  exchanger_.finish();
  for (const Box& rest : frame(box, done)) compute(rest);
}

// The threads share `seconds_per_cell`, as they would the user's own loops.
void Stepper::compute(const Box& box) const {
  if (box.empty()) return;
  const Timeline::Scope scope(comm_.timeline(), Activity::compute);
  const bool pads = table_.seconds_per_cell > 0;
  const double begin = pads ? thread_cpu_seconds() : 0.0;
  fields_.step(box);
  if (pads || comm_.timeline().on()) finish_kernels();
  if (!pads) return;
  const double seconds = table_.seconds_per_cell * static_cast<double>(fields_.active_cells(box)) /
                         Kokkos::DefaultHostExecutionSpace().concurrency();
  if (const double left = begin + seconds - thread_cpu_seconds(); left > 0) keep_threads_busy(left);
}

void Stepper::reduce() {
  const mpi::Located own = [&] {
    const Timeline::Scope scope(comm_.timeline(), Activity::compute);
    return fields_.largest(tiles_.x.cells());
  }();
  largest_ = comm_.max_location(own, tiles_.box().cells());
}

}  // namespace halolab::app
