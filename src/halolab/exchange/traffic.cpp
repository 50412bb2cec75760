#include "halolab/exchange/traffic.hpp"

#include <algorithm>

namespace halolab {

Traffic count_traffic(const Pattern& pattern, const Nodes& nodes) {
  Traffic traffic{pattern.halo, pattern.ghosts, pattern.corners};
  for (int rank = 0; rank < pattern.decomposition.ranks(); ++rank) {
    const Links links(pattern, rank);
    traffic.most_messages_of_a_rank = std::max(traffic.most_messages_of_a_rank, links.size());
    for (const Link& link : links) {
      const bool first = traffic.messages++ == 0;
      traffic.bytes += link.bytes;
      if (!nodes.together(rank, link.peer)) {
        ++traffic.off_node_messages;
        traffic.off_node_bytes += link.bytes;
      }
      traffic.largest_message = std::max(traffic.largest_message, link.bytes);
      if (first || link.bytes < traffic.smallest_message) traffic.smallest_message = link.bytes;
    }
  }
  return traffic;
}

}  // namespace halolab
