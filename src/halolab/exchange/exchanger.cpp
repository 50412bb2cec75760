#include "halolab/exchange/exchanger.hpp"

#include <chrono>
#include <optional>
#include <thread>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/exchange/deadlock/trial.hpp"
#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/exchange/packer.hpp"
#include "halolab/mpi/abandon.hpp"

namespace halolab {
namespace {

// One run of the mode: the whole exchange, or one of its phases.
struct Round {
  Round(const mpi::Communicator& comm, const Pattern& phase, std::span<const Layout> layouts,
        const ExchangeOptions& options)
      : links(phase, comm.rank()),
        transport(phase.has_messages() ? options.mode.transport().make(comm, phase, options)
                                       : nullptr),
        packer(links, layouts, transport.get(), options.mode.transport().restricted(options)),
        delays(comm, links, options.latency) {}

  bool has_arrived() { return !transport || (transport->progress() && delays.all_due()); }

  Links links;
  std::unique_ptr<Transport> transport;  // null without links
  Packer packer;
  DelayLine delays;
};

}  // namespace

struct Exchanger::Parts {
  const mpi::Communicator& comm;
  ExchangeOptions options;
  Links links;
  std::vector<std::unique_ptr<Round>> rounds{};

  // Of the exchange that was started last.
  std::vector<Rows> arrays{};
  Lending lending = Lending::allowed;
  std::optional<Stamp> stamp{};
  std::size_t round = 0;
  bool under_way = false;

  Round& current() const { return *rounds[round]; }
  bool is_last_round() const { return round + 1 == rounds.size(); }

  // The delay stands for slow computation, and would only put off the report of a deadlock.
  void be_late() const {
    if (options.watch != nullptr && options.watch->alarmed()) return;
    const Timeline::Scope scope(comm.timeline(), Activity::delay);
    std::this_thread::sleep_for(std::chrono::duration<double>(options.delay));
  }

  void start(std::span<const Rows> given, Lending how, const std::optional<Stamp>& given_stamp) {
    if (under_way) throw Error(Fault::input, "the previous halo exchange was never finished");
    arrays.assign(given.begin(), given.end());
    lending = how;
    stamp = given_stamp;
    round = 0;
    under_way = true;
    if (options.count != nullptr) ++*options.count;
    if (options.delay > 0) be_late();
    start_round();
    while (!is_last_round() && !(current().transport && options.mode.overlaps())) next_round();
  }

  const Messages& pack() const {
    const Timeline::Scope scope(comm.timeline(), Activity::pack);
    return stamp ? current().packer.pack(*stamp) : current().packer.pack(arrays, lending);
  }

  void start_round() const {
    const Messages& messages = pack();
    if (current().transport) current().transport->start(messages, current().delays);
  }

  void finish_round() const {
    if (!current().transport) return;
    current().transport->finish();
    current().delays.await_all();
    const Timeline::Scope scope(comm.timeline(), Activity::pack);
    current().packer.unpack(arrays);
  }

  void next_round() {
    finish_round();
    ++round;
    start_round();
  }
};

Exchanger::Exchanger(const mpi::Communicator& comm, const Pattern& pattern,
                     std::span<const Layout> layouts, const ExchangeOptions& options)
    : parts_(new Parts{comm, options, Links(pattern, comm.rank())}) {
  require_halo_fits(pattern.decomposition, pattern.halo);
  const bool is_watched = options.watch != nullptr || options.may_hang;
  if (pattern.has_messages() && !is_watched && !is_safe(options.mode))
    refuse_if_it_deadlocks(comm, pattern, layouts, options);
  for (const Pattern& phase : pattern.phases())
    parts_->rounds.push_back(std::make_unique<Round>(comm, phase, layouts, options));
}

Exchanger::Exchanger(Exchanger&&) noexcept = default;

Exchanger& Exchanger::operator=(Exchanger&& other) noexcept {
  std::swap(parts_, other.parts_);
  return *this;
}

Exchanger::~Exchanger() {
  if (has_messages_under_way()) mpi::abandon(parts_);
}

void Exchanger::start(std::span<const Rows> arrays, Lending lending) {
  parts_->start(arrays, lending, std::nullopt);
}
void Exchanger::start(const Stamp& stamp) { parts_->start({}, Lending::refused, stamp); }

bool Exchanger::progress() {
  while (parts_->current().has_arrived()) {
    if (parts_->is_last_round()) return true;
    parts_->next_round();
  }
  return false;
}

void Exchanger::finish() {
  while (!parts_->is_last_round()) parts_->next_round();
  parts_->finish_round();
  parts_->under_way = false;
}

void Exchanger::drop(const Stamp& stamp) {
  parts_->arrays.clear();
  parts_->stamp = stamp;
  finish();
}

bool Exchanger::overlaps() const { return parts_->options.mode.overlaps(); }
bool Exchanger::has_messages_under_way() const { return parts_ && parts_->under_way; }
const Links& Exchanger::links() const { return parts_->links; }

Stamp Exchanger::stamp_from(const Link& link) const {
  const auto& rounds = parts_->rounds;
  const Round& round = rounds.front()->links.on(link.side) ? *rounds.front() : *rounds.back();
  return round.packer.stamp_from(link);
}

}  // namespace halolab
