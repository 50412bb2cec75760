#include "halolab/error.hpp"
#include "halolab/exchange/schedule.hpp"
#include "halolab/exchange/transport.hpp"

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
// it, and so on. A periodic line has no end.
Schedule chain(const Links& links) {
  Schedule steps;
  for (const Side side : all_sides) {
    steps.send(links.on(side));
    steps.recv(links.on(opposite(side)));
  }
  return steps;
}

// Odd tiles receive first. Where an odd periodic line joins two even tiles, one waits a step
// longer.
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

Schedule persistent(const Links&) {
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

// In the order of `Mode`. With a transport of its own, a mode's steps only tell the simulator who
// waits for whom.
const std::vector<ModeSpec>& table() {
  static const std::vector<ModeSpec> all{
      {"blocking", blocking},
      {"ssend", ssend},
      {"chain", chain},
      {"even-odd", even_odd},
      {"sendrecv", sendrecv},
      {"irecv-send", irecv_send},
      {"nonblocking", nonblocking},
      {"overlap", overlap},
      {"persistent", persistent},
      {"neighbor", nonblocking, neighbor_collective},
      {"rma", like_rma, one_sided},
      {"shared", nonblocking, shared_boxes},
  };
  return all;
}

}  // namespace
}  // namespace modes

ModeSpec::ModeSpec(Mode built_in) {
  const auto row = static_cast<std::size_t>(built_in);
  if (row >= modes::table().size()) throw Error(Fault::input, "unknown exchange mode");
  *this = modes::table()[row];
}

const std::vector<ModeSpec>& built_in_modes() { return modes::table(); }

std::vector<const char*> names(Mode) {
  std::vector<const char*> all;
  for (const ModeSpec& mode : modes::table()) all.push_back(name(mode).data());
  return all;
}

std::vector<Mode> all_modes() {
  std::vector<Mode> all(modes::table().size());
  for (std::size_t row = 0; row < all.size(); ++row) all[row] = static_cast<Mode>(row);
  return all;
}

}  // namespace halolab
