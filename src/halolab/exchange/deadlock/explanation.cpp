#include "halolab/exchange/deadlock/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "halolab/measure/text_table.hpp"

namespace halolab {
namespace {

constexpr std::size_t most_waits_shown = 16;

// A call that both sends and receives says which of the two it waits for.
std::string call_text(const Wait& wait) {
  if (wait.call != Call::wait_all && wait.call != Call::sendrecv)
    return std::string(name(wait.call));
  return fmt::format("{} ({})", name(wait.call), wait.role == Role::sender ? "send" : "receive");
}

std::string cycle_table(const Cycle& cycle, const Decomposition& decomposition,
                        const mpi::Hosts& hosts) {
  std::vector<std::string> titles{"rank", "<tile", "<call", "peer", "<side", "tag", "bytes"};
  if (hosts.several()) titles.insert(titles.end(), {"<host", "<message"});
  TextTable table(titles);
  for (std::size_t n = 0; n < std::min(cycle.size(), most_waits_shown); ++n) {
    const Wait& wait = cycle[n];
    std::vector<std::string> cells{fmt::to_string(wait.rank),
                                   tile_label(decomposition, wait.rank),
                                   call_text(wait),
                                   fmt::to_string(wait.link.peer),
                                   std::string(name(wait.link.side)),
                                   fmt::to_string(wait.tag()),
                                   fmt::to_string(wait.link.bytes)};
    if (hosts.several()) {
      cells.insert(cells.end(),
                   {hosts.name_of(wait.rank), leaves_node(wait, hosts) ? "off-node" : "on-node"});
    }
    table.add(cells);
  }
  if (cycle.size() > most_waits_shown) {
    table.add({fmt::format("and {} more", cycle.size() - most_waits_shown)});
  }
  return table.text();
}

template <class Holds>
bool holds_for_all(const Cycle& cycle, const Holds& holds) {
  return std::all_of(cycle.begin(), cycle.end(), holds);
}

std::string_view phase_of(const Wait& wait) {
  if (is_corner(wait.link.side)) return "the corners beside dropped tiles";
  return offset(wait.link.side).x != 0 ? "left and right" : "bottom and top";
}

// A rank in one phase has done all that the earlier ones owe, so a cycle lies in one phase. Any
// other is of a solver's exchange that has no phases.
std::string phase_text(const Cycle& cycle) {
  const std::string_view phase = phase_of(cycle.front());
  const bool is_one =
      holds_for_all(cycle, [&](const Wait& wait) { return phase_of(wait) == phase; });
  return is_one ? fmt::format(", in the phase for {}", phase) : "";
}

const char* order_at_fault(const Cycle& cycle) {
  if (holds_for_all(cycle, [](const Wait& wait) { return wait.role == Role::receiver; }))
    return "Each of these ranks waits for a message that the next would send only afterwards.";
  if (!holds_for_all(cycle, [](const Wait& wait) { return wait.role == Role::sender; }))
    return "Each of these ranks waits for a call that the next makes only after its own wait.";
  if (holds_for_all(cycle, [&](const Wait& wait) { return wait.link.side == cycle[0].link.side; }))
    return "All send the same way round a periodic ring, so none receives first.";
  return "Each of these ranks would post that receive only after its own send.";
}

// Told from the cycle and not the mode, so that it holds for any pattern.
std::string cause_of(const Cycle& cycle, const ExchangeOptions& options) {
  const auto receives = [](const Wait& wait) { return wait.role == Role::receiver; };
  const std::string order = order_at_fault(cycle);
  if (holds_for_all(cycle, receives))
    return order + "\nNo buffering helps, so this hangs at any size.";
  if (holds_for_all(cycle,
                    [&](const Wait& wait) { return receives(wait) || wait.is_synchronous; })) {
    return "A synchronous send returns only once its receive is posted, whatever its size.\n" +
           order;
  }
  return "MPI did not buffer these messages: above its eager limit, a send returns only once its\n"
         "receive is posted. " +
         order + (options.eager_limit == 0 ? "" : "\nA smaller grid can hide this.");
}

}  // namespace

std::string tile_label(const Decomposition& decomposition, int rank) {
  const TileIndex index = decomposition.index(rank).value();
  return fmt::format("({},{})", index.column, index.row);
}

bool leaves_node(const Wait& wait, const mpi::Hosts& hosts) {
  return !hosts.nodes.together(wait.rank, wait.link.peer);
}

std::string imposed_limit_line(const ExchangeOptions& options) {
  if (!options.eager_limit) return "";
  return fmt::format("\nThe eager limit of {} bytes is imposed.", *options.eager_limit);
}

std::string explain_deadlock(const Cycle& cycle, const Decomposition& decomposition,
                             const ExchangeOptions& options, Corners corners,
                             const mpi::Hosts& hosts) {
  return fmt::format(
      "Deadlock in mode {}{}: each of these {} ranks waits for the next.\n\n{}\n\n{}",
      name(options.mode), corners == Corners::phases ? phase_text(cycle) : "", cycle.size(),
      cycle_table(cycle, decomposition, hosts),
      cause_of(cycle, options) + imposed_limit_line(options));
}

}  // namespace halolab
