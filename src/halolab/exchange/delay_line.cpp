#include "halolab/exchange/delay_line.hpp"

#include <algorithm>

namespace halolab {
namespace {

constexpr int first_time_tag = 100;  // above those of the messages themselves

}  // namespace

void DelayLine::send_time(const Link& to) {
  Times& times = times_[to.side];
  times.left = now();
  mpi::check(MPI_Isend(&times.left, 1, MPI_DOUBLE, to.peer, first_time_tag + to.send_tag(),
                       comm_.get(), &times.sending));
}

bool DelayLine::is_due(const Link& from) {
  Times& times = times_[from.side];
  if (times.arrival == Arrival::unknown) {
    mpi::check(MPI_Irecv(&times.peer_left, 1, MPI_DOUBLE, from.peer,
                         first_time_tag + from.receive_tag(), comm_.get(), &times.receiving));
    times.arrival = Arrival::asked;
  }
  if (times.arrival == Arrival::asked && mpi::test(times.receiving)) times.arrival = Arrival::known;
  return times.arrival == Arrival::known && now() >= times.peer_left + latency_.seconds;
}

void DelayLine::await_due(const Link& from) {
  const mpi::InCall in_call("a simulated latency", from.peer);
  comm_.poll_until([&] { return is_due(from); });
}

bool DelayLine::all_due() {
  return latency_.seconds == 0 ||
         std::all_of(links_.begin(), links_.end(), [&](const Link& link) { return is_due(link); });
}

void DelayLine::await_all() {
  if (latency_.seconds == 0) return;
  const Timeline::Scope scope(comm_.timeline(), Activity::wait);
  for (const Link& link : links_) await_due(link);
  for (const Link& link : links_) {
    comm_.wait(times_[link.side].sending);
    times_[link.side] = {};
  }
}

}  // namespace halolab
