#include "halolab/error.hpp"
#include "halolab/exchange/schedule.hpp"

namespace halolab {
namespace modes {
namespace {

// Every send precedes every receive, so this completes only while MPI can buffer the messages.
Schedule blocking(const Links& links) {
  Schedule steps;
  for (const Link& link : links) steps.send(&link);
  for (const Link& link : links) steps.recv(&link);
  return steps;
}

// A synchronous send is never buffered, which shows the same mistake at any size.
Schedule ssend(const Links& links) {
  Schedule steps;
  for (const Link& link : links) steps.ssend(&link);
  for (const Link& link : links) steps.recv(&link);
  return steps;
}

// The tile at the end of the line has nothing to send, so it receives, which frees the one before
// it, and so on. A ring has no end.
Schedule chain(const Links& links) {
  Schedule steps;
  for (const Side side : all_sides) {
    steps.send(links.on(side));
    steps.recv(links.on(opposite(side)));
  }
  return steps;
}

// Odd tiles receive first. Two even tiles meet on an odd ring, where one just waits a turn longer.
Schedule even_odd(const Links& links) {
  Schedule steps;
  for (const Side side : all_sides) {
    const bool even = links.position(side) % 2 == 0;
    if (even) steps.send(links.on(side));
    steps.recv(links.on(opposite(side)));
    if (!even) steps.send(links.on(side));
  }
  return steps;
}

// MPI orders each pair itself, but the directions still take turns.
Schedule sendrecv(const Links& links) {
  Schedule steps;
  for (const Side side : all_sides) steps.sendrecv(links.on(side), links.on(opposite(side)));
  return steps;
}

// Every send finds its receive posted, but a late neighbour holds up the sends after it.
Schedule irecv_send(const Links& links) {
  Schedule steps;
  for (const Link& link : links) steps.irecv(&link);
  for (const Link& link : links) steps.send(&link);
  steps.wait_all();
  return steps;
}

// No message waits for another.
Schedule nonblocking(const Links& links) {
  Schedule steps;
  for (const Link& link : links) steps.irecv(&link);
  for (const Link& link : links) steps.isend(&link);
  steps.wait_all();
  return steps;
}

// The cells that need no ghosts are computed while the messages travel.
Schedule overlap(const Links& links) {
  Schedule steps;
  for (const Link& link : links) steps.irecv(&link);
  for (const Link& link : links) steps.isend(&link);
  steps.compute();
  steps.wait_all();
  return steps;
}

Schedule persistent() {
  Schedule steps;
  steps.start_all();
  steps.wait_all();
  return steps;
}

// A put cannot complete before its target has posted its window, like a synchronous send.
Schedule like_rma(const Links& links) {
  Schedule steps;
  for (const Link& link : links) steps.irecv(&link);
  for (const Link& link : links) steps.issend(&link);
  steps.wait_all();
  return steps;
}

}  // namespace
}  // namespace modes

Schedule schedule_of(Mode mode, const Links& links) {
  switch (mode) {
    case Mode::blocking:
      return modes::blocking(links);
    case Mode::ssend:
      return modes::ssend(links);
    case Mode::chain:
      return modes::chain(links);
    case Mode::even_odd:
      return modes::even_odd(links);
    case Mode::sendrecv:
      return modes::sendrecv(links);
    case Mode::irecv_send:
      return modes::irecv_send(links);
    case Mode::nonblocking:
    case Mode::neighbor:
    case Mode::shared:
      return modes::nonblocking(links);
    case Mode::overlap:
      return modes::overlap(links);
    case Mode::persistent:
      return modes::persistent();
    case Mode::rma:
      return modes::like_rma(links);
  }
  throw Error(Fault::input, "unknown exchange mode");
}

}  // namespace halolab
