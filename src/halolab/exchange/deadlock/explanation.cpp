#include "halolab/exchange/deadlock/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "halolab/measure/text_table.hpp"

namespace halolab {
namespace {

constexpr std::size_t most_waits_shown = 16;

std::string cycle_table(const Cycle& cycle, const Decomposition& decomposition,
                        const mpi::Hosts& hosts) {
  std::vector<std::string> titles{"rank", "<tile", "<call", "peer", "<side", "tag", "bytes"};
  if (hosts.several()) titles.insert(titles.end(), {"<host", "<message"});
  TextTable table(titles);
  for (std::size_t n = 0; n < std::min(cycle.size(), most_waits_shown); ++n) {
    const Wait& wait = cycle[n];
    std::vector<std::string> cells{
        fmt::to_string(wait.rank),         tile_label(decomposition, wait.rank),
        std::string(name(wait.call)),      fmt::to_string(wait.link.peer),
        std::string(name(wait.link.side)), fmt::to_string(wait.tag()),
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

// Told from the cycle and not the mode, so that it holds for a mode that a reader adds.
std::string cause_of(const Cycle& cycle) {
  const auto all = [&](const auto& holds) {
    return std::all_of(cycle.begin(), cycle.end(), holds);
  };
  if (all([](const Wait& wait) { return is_synchronous(wait.call); })) {
    return "A synchronous send returns only once its receive is posted, whatever its size.\n"
           "Each of these ranks would post that receive only after its own send.";
  }
  if (!all([](const Wait& wait) { return wait.role == Role::sender; })) {
    return "Each of these ranks waits for a call that the next makes only after its own wait.";
  }
  const bool one_way = all([&](const Wait& wait) { return wait.link.side == cycle[0].link.side; });
  return fmt::format(
      "MPI did not buffer these messages: above its eager limit, a send returns only once its\n"
      "receive is posted. {}\nA smaller grid can hide this.",
      one_way ? "All send the same way round a periodic ring, so none receives first."
              : "Each of these ranks would post that receive only after its own send.");
}

}  // namespace

std::string tile_label(const Decomposition& decomposition, int rank) {
  const TileIndex index = decomposition.index(rank).value();
  return fmt::format("({},{})", index.column, index.row);
}

bool leaves_node(const Wait& wait, const mpi::Hosts& hosts) {
  return !hosts.nodes.together(wait.rank, wait.link.peer);
}

std::string explain_deadlock(const Cycle& cycle, const Decomposition& decomposition,
                             const ExchangeOptions& options, Corners corners,
                             const mpi::Hosts& hosts) {
  // A rank in its second phase has done all that its first one owes, so a cycle lies in one phase.
  const char* phase = offset(cycle.front().link.side).x != 0 ? ", in the phase for left and right"
                                                             : ", in the phase for bottom and top";
  return fmt::format(
      "Deadlock in mode {}{}: each of these {} ranks waits for the next.\n\n{}\n\n{}",
      name(options.mode), corners == Corners::phases ? phase : "", cycle.size(),
      cycle_table(cycle, decomposition, hosts), cause_of(cycle));
}

}  // namespace halolab
