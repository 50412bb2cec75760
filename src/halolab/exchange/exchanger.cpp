#include "halolab/exchange/exchanger.hpp"

#include <fmt/core.h>

#include <chrono>
#include <exception>
#include <thread>

#include "halolab/error.hpp"
#include "halolab/exchange/deadlock/trial.hpp"
#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/exchange/transport.hpp"
#include "halolab/mpi/abandon.hpp"

namespace halolab {
namespace {

std::unique_ptr<Transport> make_transport(const mpi::Communicator& comm, const Pattern& pattern,
                                          const ExchangeOptions& options) {
  const Decomposition& tiles = pattern.decomposition;
  require_halo_fits(tiles, pattern.halo);
  const bool has_messages = tiles.x.tiles() > 1 || tiles.y.tiles() > 1;
  if (has_messages && options.watch == nullptr && !options.may_hang && !is_safe(options.mode)) {
    refuse_if_it_deadlocks(comm, pattern, options);
  }
  return (has_messages ? options.mode.transport() : point_to_point).make(comm, pattern, options);
}

}  // namespace

void require_halo_fits(const Decomposition& tiles, int halo) {
  if (halo < 1) throw Error(Fault::input, "a halo must be at least one cell wide");
  for (const Partition* partition : {&tiles.x, &tiles.y}) {
    const bool has_neighbours = partition->tiles() > 1 || partition->periodic();
    if (!has_neighbours || halo <= partition->narrowest()) continue;
    throw Error(Fault::input, fmt::format("a halo of {} cells is wider than a tile of {}", halo,
                                          partition->narrowest()));
  }
}

struct Exchanger::Parts {
  Parts(const mpi::Communicator& ranks, const Pattern& pattern, const ExchangeOptions& chosen)
      : comm(ranks),
        options(chosen),
        tile(pattern.field_tile(comm.rank())),
        halo(pattern.field_halo()),
        transport(make_transport(comm, pattern, options)),
        delays(comm, Links(pattern, comm.rank()), options.latency) {}

  const mpi::Communicator& comm;
  ExchangeOptions options;
  Box tile;
  int halo;
  std::unique_ptr<Transport> transport;  // null on a rank without a tile
  DelayLine delays;
  Field::View in_flight{};  // keeps the cells alive while MPI may touch them
  bool unfinished = false;

  void require_ready_for(const Field& field) const {
    if (unfinished) throw Error(Fault::input, "the previous halo exchange was never finished");
    if (!transport || field.tile() != tile || field.halo() != halo) {
      throw Error(Fault::input, "the field does not have the tile and halo of its exchanger");
    }
  }

  // The delay stands for slow computation, and would only put off the report of a deadlock.
  void be_late() const {
    if (options.watch != nullptr && options.watch->alarmed()) return;
    const Timeline::Scope scope(comm.timeline(), Activity::delay);
    std::this_thread::sleep_for(std::chrono::duration<double>(options.delay));
  }

  void start(const Field& field) {
    unfinished = true;
    if (options.count != nullptr) ++*options.count;
    if (options.delay > 0) be_late();
    {
      const Timeline::Scope scope(comm.timeline(), Activity::pack);
      transport->pack(field);
    }
    transport->start(delays);
  }

  void complete_messages() {
    transport->finish();
    delays.await_all();
  }

  void finish() {
    complete_messages();
    const Timeline::Scope scope(comm.timeline(), Activity::pack);
    transport->unpack();
    unfinished = false;
  }
};

Exchanger::Exchanger(const mpi::Communicator& comm, const Decomposition& decomposition, int halo,
                     Corners with_corners, const ExchangeOptions& options)
    : Exchanger(comm, {decomposition, halo, with_corners}, options) {}

Exchanger::Exchanger(const mpi::Communicator& comm, const Pattern& pattern,
                     const ExchangeOptions& options)
    : parts_(std::make_unique<Parts>(comm, pattern, options)) {}

Exchanger::Exchanger(Exchanger&&) noexcept = default;

// An error may have left messages under way, and their memory must stay.
Exchanger::~Exchanger() {
  if (parts_ && parts_->in_flight.data() != nullptr) mpi::abandon(parts_);
}

bool Exchanger::overlaps() const { return parts_->transport && parts_->transport->overlaps(); }

Exchanger::Pending Exchanger::start(const Field& field) {
  parts_->require_ready_for(field);
  parts_->in_flight = field.view();
  parts_->start(field);
  return Pending(*this);
}

// The caller keeps the field alive here, which saves the atomic counting of a view's references.
void Exchanger::exchange(const Field& field) {
  parts_->require_ready_for(field);
  try {
    parts_->start(field);
    parts_->finish();
  } catch (...) {
    parts_->in_flight = field.view();
    throw;
  }
}

bool Exchanger::Pending::progress() {
  if (exchanger_ == nullptr) return true;
  Parts& parts = *exchanger_->parts_;
  return parts.transport->progress() && parts.delays.all_due();
}

void Exchanger::Pending::finish() {
  if (exchanger_ == nullptr) throw Error(Fault::input, "a halo exchange was finished twice");
  Parts& parts = *std::exchange(exchanger_, nullptr)->parts_;
  parts.finish();
  parts.in_flight = {};
}

// The messages are completed so that none lands in freed memory, except while an error unwinds:
// the other ranks may then never send theirs.
Exchanger::Pending::~Pending() {
  if (exchanger_ == nullptr || (exchanger_->overlaps() && std::uncaught_exceptions() > 0)) return;
  try {
    exchanger_->parts_->complete_messages();
    exchanger_->parts_->in_flight = {};
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next start throws in any case
  }
}

}  // namespace halolab
