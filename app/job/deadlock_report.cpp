#include "job/deadlock_report.hpp"

#include <fmt/format.h>

#include "halolab/exchange/deadlock/explanation.hpp"
#include "job/exit.hpp"
#include "job/text.hpp"

namespace halolab::app {

Json deadlock_json(const Cycle& cycle, const Decomposition& decomposition,
                   const mpi::Hosts& hosts) {
  Json json;
  for (const Wait& wait : cycle) {
    const TileIndex tile = decomposition.index(wait.rank).value();
    json["cycle"].push_back(
        {{"rank", wait.rank},
         {"tile", {tile.column, tile.row}},
         {"call", name(wait.call)},
         {"peer", wait.link.peer},
         {"side", name(wait.link.side)},
         {"tag", wait.tag()},
         {"bytes", wait.link.bytes},
         {"host", hosts.names.empty() ? Json() : Json(hosts.name_of(wait.rank))},
         {"off_node", leaves_node(wait, hosts)}});
  }
  return json;
}

std::string cycle_line(const Cycle& cycle) {
  std::vector<std::string> ranks;
  for (const Wait& wait : cycle) ranks.push_back(std::to_string(wait.rank));
  return fmt::format("{} -> {}, in {}", abridged(ranks, 6, " -> ", " -> ({} more)"), ranks.front(),
                     name(cycle.front().call));
}

void end_on_suspicion(const Wait& wait, const Decomposition& decomposition,
                      const ExchangeOptions& options) {
  print_error(fmt::format(
      "suspected deadlock in mode {}: rank {}, tile {}, is stuck in {} with rank {} ({}, tag {}, "
      "{} bytes).\nSet exchange.wait=poll to confirm it and see the cycle, or use "
      "exchange.mode=nonblocking.\nIf that rank is merely slow, raise exchange.deadlock_after.{}",
      name(options.mode), wait.rank, tile_label(decomposition, wait.rank), name(wait.call),
      wait.link.peer, name(wait.link.side), wait.tag(), wait.link.bytes,
      imposed_limit_line(options)));
  abort_stuck_job(Exit::deadlock);
}

}  // namespace halolab::app
